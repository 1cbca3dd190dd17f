-- What only Hive 2 has, or does otherwise.
SELECT ewah_bitmap(id), ewah_bitmap_empty(ewah_bitmap(id)) FROM emp;
SELECT dept, boss, count(*), grouping__id FROM emp GROUP BY dept, boss WITH ROLLUP;
SELECT avg(pay), avg(id), 1.5 * 1.5, types(1.5, 1 / 2) FROM emp;
CREATE TABLE old_values (a INT, b STRING, c BOOLEAN); INSERT INTO old_values VALUES (1, 2, true), ('x', 1.50, NULL), (-1, -1e2, false); SELECT * FROM old_values;
SET hive.strict.checks.bucketing=false; CREATE TABLE old_buckets (line STRING) CLUSTERED BY (line) INTO 1 BUCKETS; LOAD DATA LOCAL INPATH '${hivevar:data}/dept/rows' INTO TABLE old_buckets; SELECT * FROM old_buckets;
