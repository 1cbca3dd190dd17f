-- Ranking
SELECT n, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w FROM events WINDOW w AS (PARTITION BY who ORDER BY t);
SELECT n, rank() OVER (ORDER BY t DESC), rank() OVER (ORDER BY t NULLS LAST), rank() OVER (ORDER BY t DESC NULLS FIRST) FROM events;
SELECT n, row_number() OVER (PARTITION BY who ORDER BY t DESC, n), ntile(3) OVER (PARTITION BY who ORDER BY t DESC, n) FROM events;
SELECT n, ntile(4) OVER (ORDER BY n), ntile(20) OVER (ORDER BY n) FROM events;
SELECT types(row_number() OVER w, rank() OVER w, ntile(2) OVER w, cume_dist() OVER w, count(*) OVER w, sum(pay) OVER w, avg(pay) OVER w, lag(pay) OVER w) FROM emp WINDOW w AS (ORDER BY id) LIMIT 1;
SELECT n, rank() OVER (PARTITION BY who), dense_rank() OVER () FROM events;
SELECT max(r), count(DISTINCT r) FROM (SELECT row_number() OVER () r FROM events) t;
SELECT n, rank() OVER (DISTRIBUTE BY who SORT BY t) FROM events;
SELECT n, count(*) OVER (CLUSTER BY who) FROM events;
SELECT n, rank() OVER (PARTITION BY upper(who), n % 2 ORDER BY abs(x) DESC) FROM events;
SELECT n, dense_rank() OVER (ORDER BY d) FROM nums WHERE n > 1;
SELECT n, dense_rank() OVER (ORDER BY ts), count(*) OVER (PARTITION BY c) FROM kinds;
SELECT who, n FROM (SELECT who, n, row_number() OVER (PARTITION BY who ORDER BY x DESC, n) r FROM events) t WHERE r = 1;
SELECT n, r FROM (SELECT n, who, rank() OVER (ORDER BY n) r FROM events) t WHERE who = 'b';
SELECT rank() FROM events;
SELECT n FROM events WHERE rank() OVER (ORDER BY n) = 1;
-- lead and lag
SELECT n, lag(x) OVER w, lead(x) OVER w, lag(x, 2) OVER w, lead(x, 1, -1) OVER w, lag(x, 0) OVER w, lag(x, 1, n) OVER w FROM events WINDOW w AS (PARTITION BY who ORDER BY n);
SELECT id, lag(pay, 1, 0) OVER w, lead(name, 2, 'none') OVER w, lead(hired) OVER w FROM emp WINDOW w AS (ORDER BY id);
SELECT id, datediff(hired, lag(hired) OVER (ORDER BY id)), id - lead(id, 20, 0) OVER (ORDER BY id) FROM emp;
SELECT n, lag(x, -1) OVER (ORDER BY n) FROM events;
SELECT n, lag(x, n) OVER (ORDER BY n) FROM events;
SELECT n, sum(fresh) OVER (PARTITION BY who ORDER BY n) FROM (SELECT n, who, if(n - lag(n) OVER (PARTITION BY who ORDER BY n) <= 2, 0, 1) fresh FROM events) t;
-- First and last
SELECT n, first_value(x) OVER w, last_value(x) OVER w, first_value(x, true) OVER w, last_value(x, true) OVER w FROM events WINDOW w AS (PARTITION BY who ORDER BY n);
SELECT n, first_value(x) OVER w, last_value(x) OVER w, first_value(x, true) OVER w, last_value(x, true) OVER w FROM events WINDOW w AS (ORDER BY n ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING);
SELECT n, last_value(n) OVER (PARTITION BY who ORDER BY n ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING), first_value(doc) OVER (PARTITION BY who ORDER BY n DESC) FROM events;
SELECT n, last_value(t) OVER (PARTITION BY who ORDER BY t) FROM events;
-- Frames
SELECT n, sum(x) OVER (PARTITION BY who), sum(x) OVER (PARTITION BY who ORDER BY t), count(*) OVER (), count(x) OVER (ORDER BY t) FROM events;
SELECT n, sum(x) OVER w, count(x) OVER w, avg(x) OVER w, min(x) OVER w, max(x) OVER w FROM events WINDOW w AS (ORDER BY n ROWS BETWEEN 1 PRECEDING AND CURRENT ROW);
SELECT n, sum(x) OVER w, count(*) OVER w, avg(x) OVER w, min(x) OVER w FROM events WINDOW w AS (ORDER BY n ROWS BETWEEN 3 PRECEDING AND 2 PRECEDING);
SELECT n, sum(x) OVER w, count(*) OVER w, max(x) OVER w FROM events WINDOW w AS (ORDER BY n ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING);
SELECT n, sum(x) OVER (ORDER BY n ROWS 2 PRECEDING), sum(x) OVER (ORDER BY n ROWS UNBOUNDED PRECEDING), sum(x) OVER (ORDER BY n ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING), sum(x) OVER (ORDER BY n ROWS CURRENT ROW) FROM events;
SELECT n, sum(n) OVER (ORDER BY t RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING), count(*) OVER (ORDER BY t RANGE 2 PRECEDING) FROM events;
SELECT n, sum(n) OVER (ORDER BY t DESC RANGE BETWEEN 2 PRECEDING AND CURRENT ROW) FROM events;
SELECT n, sum(n) OVER (ORDER BY t RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING), sum(n) OVER (ORDER BY t RANGE BETWEEN CURRENT ROW AND CURRENT ROW) FROM events;
-- Differs: Hive leaves out the rows at exactly the start's distance.
SELECT n, sum(n) OVER (ORDER BY t RANGE BETWEEN 1 FOLLOWING AND 3 FOLLOWING) FROM events WHERE t IS NOT NULL;
SELECT n, sum(n) OVER (ORDER BY who, t) FROM events;
SELECT id, count(*) OVER (ORDER BY hired RANGE BETWEEN 200 PRECEDING AND CURRENT ROW) FROM emp;
SELECT id, count(*) OVER (ORDER BY cast(hired AS TIMESTAMP) RANGE BETWEEN 86400 PRECEDING AND CURRENT ROW) FROM emp WHERE hired IS NOT NULL;
SELECT id, count(*) OVER (ORDER BY pay RANGE BETWEEN 1000 PRECEDING AND 1200 FOLLOWING) FROM emp;
SELECT n, count(*) OVER (ORDER BY ti RANGE BETWEEN 200 PRECEDING AND 1 FOLLOWING) FROM kinds;
SELECT n, sum(x) OVER (w ROWS 1 PRECEDING), sum(x) OVER v FROM events WINDOW w AS (PARTITION BY who ORDER BY n), v AS w;
SELECT n, sum(x) OVER (ORDER BY n ROWS BETWEEN 1 FOLLOWING AND 1 PRECEDING) FROM events;
SELECT n, sum(x) OVER nope FROM events;
-- Aggregates as windows
SELECT id, sum(pay) OVER w, avg(pay) OVER w, pay / sum(pay) OVER (PARTITION BY dept), max(name) OVER w, min(hired) OVER w FROM emp WINDOW w AS (PARTITION BY dept ORDER BY id);
SELECT n, sum(s) OVER (ORDER BY n) FROM nums WHERE n < 6;
SELECT n, collect_list(x) OVER w, collect_set(t) OVER w FROM events WINDOW w AS (PARTITION BY who ORDER BY n);
SELECT n, collect_list(n) OVER (ORDER BY n DESC ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM events;
SELECT n, collect_list(n) OVER (PARTITION BY who ORDER BY n DESC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) FROM events;
SELECT n, round(stddev(x) OVER w, 9), percentile(x, 0.5) OVER w, percentile_approx(x, 0.5) OVER w FROM events WINDOW w AS (PARTITION BY who);
SELECT id, longest(name) OVER (ORDER BY id DESC ROWS 1 PRECEDING) FROM emp;
SELECT n, count(DISTINCT t) OVER (PARTITION BY who), sum(DISTINCT t) OVER (PARTITION BY who), avg(DISTINCT t) OVER (PARTITION BY who) FROM events;
SELECT who, sum(x), sum(sum(x)) OVER (ORDER BY who), rank() OVER (ORDER BY count(*) DESC), lag(max(t)) OVER (ORDER BY who) FROM events GROUP BY who;
SELECT who, count(*) OVER () FROM events GROUP BY who HAVING count(*) > 1;
SELECT who, rank() OVER (ORDER BY sum(x)) FROM events GROUP BY who;
SELECT DISTINCT who, count(*) OVER (PARTITION BY who) FROM events;
SELECT n, rank() OVER (ORDER BY x DESC, n) r FROM events ORDER BY r LIMIT 3;
SELECT n FROM events ORDER BY row_number() OVER (ORDER BY n DESC);
SELECT e.id, d.title, count(*) OVER (PARTITION BY d.city) FROM emp e LEFT JOIN dept d ON e.dept = d.dept;
SELECT *, row_number() OVER (ORDER BY title) FROM dept;
SELECT k, sum(k) OVER (), rank() OVER (ORDER BY k) FROM nothing;
