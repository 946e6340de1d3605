-- The reference table on MySQL: the same shape as reference.postgres.sql, under the server's default collation.
CREATE TABLE orders (
  id bigint PRIMARY KEY, public_id char(36), customer_id int, status varchar(16), country char(2), email varchar(100),
  quantity smallint, amount decimal(12,2), discount decimal(4,2), latitude double, weight_kg float, is_gift tinyint(1),
  ship_date date, created_at datetime(6), sku varchar(16), note varchar(255));
INSERT INTO orders
WITH RECURSIVE s (g) AS (SELECT 1 UNION ALL SELECT g + 1 FROM s WHERE g < {{.Rows}})
SELECT g, INSERT(INSERT(INSERT(INSERT(MD5(g), 21, 0, '-'), 17, 0, '-'), 13, 0, '-'), 9, 0, '-'), 1 + FLOOR(200000 * POW(RAND(1), 3)),
  ELT(1 + FLOOR(7 * POW(RAND(2), 2)), 'new', 'paid', 'packed', 'shipped', 'delivered', 'returned', 'cancelled'),
  CHAR(65 + FLOOR(RAND(3) * 14), 65 + FLOOR(RAND(4) * 14) USING ascii),
  IF(RAND(5) >= 0.03, CONCAT('user', FLOOR(RAND(6) * 400000), '@example.com'), NULL),
  1 + FLOOR(RAND(7) * 20), ROUND(EXP(RAND(8) * 8), 2), IF(RAND(9) >= 0.6, ROUND(RAND(10) * 0.5, 2), NULL),
  RAND(11) * 180 - 90, RAND(12) * 40, RAND(13) < 0.1, DATE '2020-01-01' + INTERVAL FLOOR(RAND(14) * 2000) DAY,
  TIMESTAMP '2020-01-01 00:00:00' + INTERVAL (g * 97000000 + FLOOR(RAND(15) * 60000000)) MICROSECOND,
  CONCAT('SKU-', LPAD(FLOOR(RAND(16) * 50000), 6, '0')),
  IF(RAND(17) >= 0.5, REPEAT(MD5(RAND(18)), 1 + FLOOR(RAND(19) * 3)), NULL)
FROM s;
