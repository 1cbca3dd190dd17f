CREATE EXTERNAL TABLE emp (
  id INT, name STRING, dept INT, pay DECIMAL(7,2), hired DATE, boss INT, skills ARRAY<STRING>)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' COLLECTION ITEMS TERMINATED BY ','
LOCATION '${hivevar:data}/emp';

CREATE EXTERNAL TABLE dept (dept INT, title STRING, city STRING)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '|'
LOCATION '${hivevar:data}/dept';

-- Each type, with its extremes, a repeated row, and values that differ in their last place.
CREATE EXTERNAL TABLE kinds (
  n INT, bo BOOLEAN, ti TINYINT, si SMALLINT, i INT, bi BIGINT, f FLOAT, d DOUBLE, de DECIMAL(9,3),
  wide DECIMAL(38,10), s STRING, c CHAR(4), v VARCHAR(4), da DATE, ts TIMESTAMP, bin BINARY)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '|'
LOCATION '${hivevar:data}/kinds';

CREATE EXTERNAL TABLE nested (
  n INT, a ARRAY<INT>, m MAP<STRING,INT>, st STRUCT<x:INT,y:STRING>, people ARRAY<STRUCT<who:STRING,age:INT>>,
  grid ARRAY<ARRAY<INT>>)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' COLLECTION ITEMS TERMINATED BY ','
MAP KEYS TERMINATED BY ':'
LOCATION '${hivevar:data}/nested';

-- Text that reads as a number, or nearly, beside floating values that compare oddly.
CREATE EXTERNAL TABLE nums (n INT, s STRING, i INT, d DOUBLE)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '|'
LOCATION '${hivevar:data}/nums';

CREATE EXTERNAL TABLE events (n INT, who STRING, t INT, x INT, doc STRING)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '|'
LOCATION '${hivevar:data}/events';

CREATE TABLE nothing (k INT, s STRING, a ARRAY<INT>);

ADD JAR ${hivevar:jar};
CREATE TEMPORARY FUNCTION types AS 'fn.Functions$Types';
CREATE TEMPORARY FUNCTION constants AS 'fn.Functions$Constants';
CREATE TEMPORARY FUNCTION nth AS 'fn.Functions$Nth';
CREATE TEMPORARY FUNCTION running AS 'fn.Functions$Running';
CREATE TEMPORARY FUNCTION insist AS 'fn.Functions$Positive';
CREATE TEMPORARY FUNCTION tag AS 'fn.Functions$Tag';
CREATE TEMPORARY FUNCTION longest AS 'fn.Functions$Longest';
CREATE TEMPORARY FUNCTION runs AS 'fn.Functions$Runs';
CREATE TEMPORARY FUNCTION tally AS 'fn.Functions$Tally';
