-- docs/hive.md has the commands that compile MaskEmail.java into mask.jar and run this.
ADD JAR mask.jar;
CREATE TEMPORARY FUNCTION mask_email AS 'com.example.MaskEmail';
SELECT mask_email(email) AS masked FROM (VALUES ('ada@example.com'), ('nobody'), (NULL)) t(email);
