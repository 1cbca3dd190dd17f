-- Names
SELECT e.*, E.ID, `name` FROM Emp e WHERE e.id = 1;
SELECT emp.id FROM default.emp WHERE emp.id = 1;
SELECT emp.id FROM emp e;
SELECT id, id, id AS id FROM emp WHERE id = 2;
SELECT * FROM (SELECT id, id FROM emp) t;
SELECT * FROM (SELECT id FROM emp);
SELECT `a b`, `select`, `x"y`, `é` FROM (SELECT 1 `a b`, 2 `select`, 3 `x"y`, 4 `é`) `t 1`;
SELECT `a``b`, c0, c1, rowid FROM (SELECT 1 `a``b`, 2 c1, 3 c0, 4 rowid) t;
SELECT `_c0`, t.`_c2`, x FROM (SELECT 1 + 1, st.x, a[0] FROM nested WHERE n = 1) t;
SELECT st.st.y, st.n FROM nested st WHERE n = 1;
SELECT id + 1 AS id FROM emp WHERE id = 1;
SELECT id AS k, k + 1 FROM emp;
SELECT id AS k FROM emp WHERE k = 1;
SELECT *, id * 2, * FROM emp WHERE id = 1;
SELECT concat(*), array(*), struct(d.*) FROM dept d;
SELECT *;
SELECT 1 WHERE 1 = 1;
SELECT count(*), max(2);
SELECT ALL dept FROM emp;
SELECT * FROM absent;
SET hive.support.quoted.identifiers=none; SELECT `(skills|pay|hired)?+.+` FROM emp WHERE id < 3;
SET hive.support.quoted.identifiers=none; SELECT e.`.*d` FROM emp e WHERE id < 3;
SELECT id, regexp_extract(INPUT__FILE__NAME, '[^/]*/[^/]*$', 0) FROM emp WHERE id < 3;
FROM (FROM emp SELECT id, name WHERE id < 3) t SELECT t.name;
-- Headers
SET hive.cli.print.header=true; SELECT id, e.name, id + 1, pay AS Wage, upper(name), 1 FROM emp e WHERE id = 1;
SET hive.cli.print.header=true; SELECT * FROM dept WHERE dept = 10;
SET hive.cli.print.header=true; SELECT d.*, 1 FROM dept d WHERE dept = 0;
SET hive.cli.print.header=true; SET hive.resultset.use.unique.column.names=false; SELECT * FROM dept d WHERE dept = 10;
SET hive.cli.print.header=true; SELECT * FROM (SELECT st.x, a[0], n FROM nested) t WHERE n = 1;
SET hive.cli.print.header=true; SELECT dept, count(*), max(id) top FROM emp WHERE dept = 10 GROUP BY dept;
SET hive.cli.print.header=true; SELECT explode(m) FROM nested WHERE n = 6;
SET hive.cli.print.header=true; SELECT * FROM dept LATERAL VIEW posexplode(array(1)) t WHERE dept = 10;
SET hive.cli.print.header=true; SELECT * FROM dept a JOIN dept b ON a.dept = b.dept WHERE a.dept = 10;
SET hive.cli.print.header=true; SELECT 1 a, 2 UNION ALL SELECT 1 a, 2;
SET hive.cli.print.header=true; SELECT id, rank() OVER (ORDER BY id) FROM emp WHERE id = 1;
-- Order
SELECT id, dept FROM emp ORDER BY dept DESC, id;
SELECT id, dept FROM emp ORDER BY dept ASC NULLS LAST, id DESC;
SELECT id, dept FROM emp ORDER BY dept DESC NULLS FIRST, id;
SELECT name FROM emp ORDER BY name;
SELECT s FROM nums ORDER BY s DESC;
-- Differs: Hive sorts -0.0 before 0.0.
SELECT n, d FROM nums ORDER BY d, n;
SELECT n, d FROM nums ORDER BY d DESC, n;
SELECT n FROM kinds ORDER BY ts, n;
SELECT n FROM kinds ORDER BY c, n DESC;
SELECT n FROM kinds ORDER BY bin, n;
SELECT n FROM kinds ORDER BY bo DESC, wide, n;
SELECT n, a FROM nested ORDER BY a, n;
SELECT n, a FROM nested ORDER BY a DESC, n;
SELECT n, st FROM nested ORDER BY st, n;
SELECT n, st FROM nested ORDER BY st NULLS LAST, n;
SELECT n, a FROM nested ORDER BY a DESC NULLS FIRST, n;
SELECT n, st FROM nested ORDER BY st DESC, n;
SELECT x FROM (SELECT explode(array('😀', '\uff5e', 'z', 'Z', '')) x) t ORDER BY x;
SELECT id, hired - DATE '2020-07-16' gap FROM emp ORDER BY gap, id;
SELECT name FROM emp ORDER BY pay DESC, -id;
SELECT -id AS id FROM emp ORDER BY id;
SELECT -id AS id FROM emp e ORDER BY e.id;
SELECT id AS dept, dept AS id FROM emp ORDER BY id, dept;
SELECT id * 2 AS twice FROM emp ORDER BY twice % 3, twice DESC;
SELECT id + 1 FROM emp ORDER BY id + 1 DESC;
SELECT name, id FROM emp ORDER BY 1 DESC, 2;
SELECT * FROM dept ORDER BY 2 DESC;
-- Differs: Hive 3.1 takes a position that is not there for a constant.
SELECT id FROM emp ORDER BY 2;
SELECT id FROM emp ORDER BY 'x', id DESC;
-- Differs: Hive 3.1's planner ignores the setting.
SET hive.orderby.position.alias=false; SELECT name, id FROM emp ORDER BY 1, id DESC;
SELECT id, name FROM emp ORDER BY (name, id);
SELECT DISTINCT dept FROM emp ORDER BY dept DESC;
SELECT DISTINCT dept + 1 d FROM emp ORDER BY d;
SELECT DISTINCT dept FROM emp ORDER BY id;
SELECT id FROM emp ORDER BY id DESC LIMIT 3;
SELECT id FROM emp ORDER BY id LIMIT 2 OFFSET 5;
SELECT id FROM emp ORDER BY id LIMIT 20, 1;
SELECT id FROM emp LIMIT 0;
SELECT id FROM emp LIMIT 3;
SELECT * FROM (SELECT id FROM emp ORDER BY id DESC LIMIT 4) t WHERE id % 2 = 0;
SELECT sum(id) FROM (SELECT id FROM emp ORDER BY pay, id LIMIT 3) t;
-- DISTINCT
SELECT DISTINCT name, pay FROM emp;
SELECT DISTINCT * FROM (SELECT bo, ti, f, de, c, v, da, ts, hex(bin) FROM kinds) t;
SELECT DISTINCT a FROM nested;
SELECT DISTINCT st FROM nested;
SELECT DISTINCT d FROM nums WHERE n > 1;
SELECT DISTINCT 1, 'a' FROM emp;
SELECT DISTINCT length(name), dept IS NULL FROM emp;
-- Hints and comments
SELECT /*+ STREAMTABLE(e) */ count(*) FROM emp e JOIN dept d ON e.dept = d.dept;
SELECT /*+ MAPJOIN(d, e), STREAMTABLE(e) */ count(*) FROM emp e JOIN dept d ON e.dept = d.dept;
SELECT id,
  name
  -- a whole line
  FROM emp WHERE name <> '-- no comment' AND id = 1;
-- Set operations
SELECT dept FROM emp UNION SELECT dept FROM dept;
SELECT dept FROM emp UNION DISTINCT SELECT dept FROM dept UNION ALL SELECT 10;
SELECT 10 a UNION ALL SELECT 10 UNION SELECT 20;
SELECT dept FROM emp INTERSECT SELECT dept FROM dept;
SELECT dept FROM emp INTERSECT ALL SELECT dept FROM dept;
SELECT dept FROM emp EXCEPT SELECT dept FROM dept;
SELECT dept FROM emp EXCEPT ALL SELECT dept FROM dept;
SELECT dept FROM dept MINUS SELECT dept FROM emp;
SELECT 1 a UNION ALL SELECT 2 INTERSECT SELECT 2;
SELECT 1 a UNION ALL (SELECT 2 INTERSECT SELECT 2);
SELECT id, name FROM emp UNION ALL SELECT dept, title FROM dept ORDER BY id DESC, name LIMIT 6;
SELECT id FROM emp UNION ALL SELECT dept FROM dept ORDER BY 1;
(SELECT id FROM emp ORDER BY id LIMIT 1) UNION ALL (SELECT id FROM emp ORDER BY id DESC LIMIT 2);
SELECT id a, name b FROM emp WHERE id = 1 UNION ALL SELECT dept b, title a FROM dept WHERE dept = 10;
SELECT x, types(x) FROM (SELECT 1 x UNION ALL SELECT 2.50 UNION ALL SELECT 3L) t;
SELECT x, types(x) FROM (SELECT f x FROM kinds WHERE n = 6 UNION ALL SELECT d FROM kinds WHERE n = 6) t;
SELECT x, types(x) FROM (SELECT pay x FROM emp WHERE id = 2 UNION ALL SELECT 1e0) t;
SELECT x, types(x) FROM (SELECT c x FROM kinds WHERE n = 6 UNION ALL SELECT s FROM kinds WHERE n = 6) t;
SELECT x, types(x) FROM (SELECT da x FROM kinds WHERE n = 6 UNION ALL SELECT ts FROM kinds WHERE n = 6) t;
SELECT id FROM emp WHERE id = 1 UNION ALL SELECT name FROM emp WHERE id = 1;
SELECT NULL a, skills FROM emp WHERE id = 1 UNION ALL SELECT 'x', array('y');
SELECT 1 a UNION SELECT 1.0 UNION SELECT 1L;
SELECT 1, 2 UNION ALL SELECT 1;
SELECT k, count(*) FROM (SELECT dept k FROM emp UNION ALL SELECT dept FROM dept UNION ALL SELECT k FROM nothing) u WHERE k > 10 GROUP BY k;
-- Common table expressions
WITH a AS (SELECT id, dept FROM emp WHERE id < 5), b AS (SELECT dept, count(*) c FROM a GROUP BY dept) SELECT a.id, b.c FROM a JOIN b ON a.dept = b.dept;
WITH emp AS (SELECT 1 id) SELECT * FROM emp;
WITH emp AS (SELECT id FROM default.emp WHERE id = 2) SELECT * FROM emp;
WITH emp AS (SELECT 1 id) SELECT count(*) FROM default.emp;
WITH a AS (SELECT * FROM b), b AS (SELECT 1 x) SELECT * FROM a;
WITH a AS (SELECT * FROM a) SELECT * FROM a;
WITH a AS (SELECT 1 x), a AS (SELECT 2 x) SELECT * FROM a;
WITH unused AS (SELECT nope FROM absent) SELECT 1;
WITH A AS (SELECT id FROM emp WHERE id < 3) SELECT x.id, y.id FROM a x, A y WHERE x.id <= y.id;
WITH a AS (SELECT id FROM emp WHERE id < 3) FROM a SELECT id + 1;
WITH a AS (SELECT 1 x UNION ALL SELECT 2) SELECT x FROM a UNION ALL SELECT x * 10 FROM a;
WITH a AS (SELECT dept FROM dept WHERE city = 'Oslo') SELECT id FROM emp WHERE dept IN (SELECT dept FROM a);
-- Macros
CREATE TEMPORARY MACRO m_half(x DOUBLE) x / 2; SELECT m_half(id), m_half('3'), m_half(NULL), m_half(m_half(pay)) FROM emp WHERE id < 3;
CREATE TEMPORARY MACRO m_pi() 3.14; CREATE TEMPORARY MACRO m_area(r INT) m_pi() * r * r; SELECT m_area(id), M_PI() FROM emp WHERE id < 3;
CREATE TEMPORARY MACRO m_or(id STRING, name STRING) if(id IS NULL OR id = '', name, id); SELECT m_or(name, id) FROM emp;
CREATE TEMPORARY MACRO m_first(a ARRAY<STRING>) upper(a[0]); SELECT m_first(skills), count(*) FROM emp WHERE m_first(skills) <> 'C' GROUP BY m_first(skills);
CREATE TEMPORARY MACRO m_same(x INT) x; SELECT m_same(2.7), m_same('8'), types(m_same(1Y));
CREATE TEMPORARY MACRO m_again(x INT) x + 1; CREATE TEMPORARY MACRO m_again(x INT) x + 2; SELECT m_again(1);
CREATE TEMPORARY MACRO m_gone(x INT) x; DROP TEMPORARY MACRO m_gone; SELECT m_gone(1);
DROP TEMPORARY MACRO IF EXISTS m_never; SELECT 1;
CREATE TEMPORARY MACRO m_free(x INT) x + y;
CREATE TEMPORARY MACRO m_two(x INT, y INT) x + y; SELECT m_two(1);
-- Views
CREATE VIEW v_named (k, who COMMENT 'a name') AS SELECT id, upper(name) FROM emp; SELECT v.who FROM v_named v WHERE k = 4; DESCRIBE v_named;
CREATE VIEW v_in AS SELECT dept, count(*), max(pay) top FROM emp GROUP BY dept; CREATE VIEW v_out AS SELECT `_c1` c, top, title FROM v_in JOIN dept d ON v_in.dept = d.dept; SELECT * FROM v_out;
CREATE VIEW v_skills AS SELECT id, s FROM emp LATERAL VIEW explode(skills) t AS s; SELECT a.id, b.id FROM v_skills a JOIN v_skills b ON a.s = b.s WHERE a.id < b.id;
CREATE VIEW v_top AS SELECT id FROM emp ORDER BY id DESC LIMIT 2; SELECT * FROM v_top WHERE id < 8;
CREATE VIEW v_with AS WITH a AS (SELECT 1 x) SELECT x FROM a UNION ALL SELECT 2; WITH a AS (SELECT 9 x) SELECT * FROM v_with;
CREATE VIEW v_plain AS SELECT id FROM emp WHERE id = 2; WITH emp AS (SELECT 9 id) SELECT * FROM v_plain;
CREATE VIEW v_text AS SELECT 'a;b\'c\\d\te', "é", tag(name) FROM emp WHERE id = 1; SELECT * FROM v_text;
CREATE VIEW v_new AS SELECT 1 a; CREATE OR REPLACE VIEW v_new AS SELECT 2 b; SELECT b FROM v_new; ALTER VIEW v_new AS SELECT 4 d; SELECT d FROM v_new;
CREATE DATABASE v_db; CREATE VIEW v_db.v AS SELECT id FROM emp WHERE id = 1; USE v_db; CREATE TABLE emp (id INT); SELECT * FROM v;
CREATE TABLE v_base (a INT); INSERT INTO v_base VALUES (1); CREATE VIEW v_star AS SELECT * FROM v_base; DROP TABLE v_base; CREATE TABLE v_base (z INT, a INT); INSERT INTO v_base VALUES (2, 3); SELECT * FROM v_star;
CREATE VIEW v_gone AS SELECT 1 a; DROP VIEW v_gone; DROP VIEW IF EXISTS v_gone; SELECT * FROM v_gone;
CREATE VIEW v_bad AS SELECT nope FROM emp;
CREATE VIEW v_fixed AS SELECT id FROM emp; INSERT INTO v_fixed VALUES (1);
-- Variables
SET hivevar:t=emp; SET hivevar:c=id; SET hivevar:q=${c} + 1; SELECT ${q}, '${hivevar:t}', '${nope}' FROM ${t} WHERE ${c} = 1;
SET my.key = a b ; SET my.key; SELECT '${hiveconf:my.key}';
SET hive.variable.substitute=false; SELECT '${hivevar:data}';
SET mapreduce.job.reduces=1; SET hive.exec.parallel=true; SET hive.map.aggr=false; SET mapred.job.queue.name=etl; SELECT count(*) FROM emp;
