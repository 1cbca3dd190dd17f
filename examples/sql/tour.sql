-- From the root of the checkout, after ./build.sh:
--   build/dist/bin/ferry sql examples/sql/tour.sql
ADD JAR build/release/jars/examples.jar;

-- A scalar. The class supplies the signature.
CREATE TEMPORARY FUNCTION mask_email AS 'dev.ferry.examples.MaskEmail';
CREATE TEMPORARY FUNCTION tip_percent AS 'dev.ferry.examples.TipPercent';
SELECT trip, mask_email(email) AS email, tip_percent(tip, fare) AS percent
FROM 'examples/data/trips.csv';

-- Aggregates, here two that ship with ferry. They work in windows too.
SELECT borough, ferry_sum(fare) AS fares, ferry_last_value(fare, trip) AS last_fare
FROM 'examples/data/trips.csv' GROUP BY borough ORDER BY borough;

-- A table function gives a list of rows, which unnest spreads.
CREATE TEMPORARY FUNCTION words AS 'dev.ferry.examples.Words';
SELECT id, w.word
FROM (SELECT id, words(body) AS found FROM (VALUES (1, 'to the ferry'), (2, '')) AS docs(id, body))
LEFT JOIN unnest(found) AS t(w) ON true
ORDER BY ALL;

-- Any C symbol.
CREATE TEMPORARY FUNCTION hypot(DOUBLE, DOUBLE) RETURNS DOUBLE
  PROPERTIES ('type'='NATIVE', 'file'='libm.so.6', 'symbol'='hypot');
SELECT hypot(3, 4) AS length;

SELECT name, rows FROM ferry_counters();
