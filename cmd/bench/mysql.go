package main

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-sql-driver/mysql"
)

var mysqlEngine = engine{
	name:    "mysql",
	connect: connectMySQL,
	quote:   func(identifier string) string { return "`" + identifier + "`" },

	// Neighbouring seeds start with nearly equal numbers, so spread them.
	random:        func(seed int) string { return fmt.Sprintf("RAND(CRC32(%d))", seed) },
	pick:          "ELT(%s, %s)",
	series:        "(WITH RECURSIVE s (g) AS (SELECT 1 UNION ALL SELECT g + 1 FROM s WHERE g < %d) SELECT g FROM s) AS s",
	daysAfter:     "DATE '%s' + INTERVAL %s DAY",
	jsonType:      "json",
	beforeLoading: []string{"SET cte_max_recursion_depth = 4294967295"},
	afterLoading:  analyzeAndFlush,

	halves: keyHalves,

	currentSchema: "DATABASE()",
	tableMetrics: "SELECT table_rows, data_length + index_length, create_time FROM information_schema.tables" +
		" WHERE table_schema = DATABASE() AND table_name = '%s'",
	length: "LENGTH(%s)",
	sum:    "SUM(CAST(%s AS UNSIGNED))",
	percentile: "(SELECT x FROM (SELECT %[1]s AS x, ROW_NUMBER() OVER (ORDER BY %[1]s) AS place FROM %[3]s) AS ranked" +
		" WHERE place = ROUND(%[2]v * (SELECT COUNT(*) FROM %[3]s)))",
	usesSchema: true,
}

func mariaDBEngine() *engine {
	e := mysqlEngine
	e.name, e.like, e.beforeLoading = "mariadb", e.name, []string{"SET max_recursive_iterations = 4294967295"}
	return &e
}

// analyzeAndFlush writes out the loaded pages, which InnoDB would otherwise do during the timings.
func analyzeAndFlush(tables []table) []string {
	names := make([]string, len(tables))
	for i, t := range tables {
		names[i] = t.quoted
	}
	list := strings.Join(names, ", ")
	return []string{"ANALYZE TABLE " + list, "FLUSH TABLES " + list + " FOR EXPORT", "UNLOCK TABLES"}
}

// keyHalves relies on every workload's primary key starting with its first column.
func keyHalves(ctx context.Context, s session, t table) ([]string, error) {
	key := t.columns[0].quoted
	middle, err := queryValue(ctx, s, fmt.Sprintf("SELECT QUOTE(%[1]s) FROM %s ORDER BY %[1]s LIMIT 1 OFFSET %[3]d", key, t.quoted, t.rows/2))
	return []string{key + " < " + middle, key + " >= " + middle}, err
}

func connectMySQL(ctx context.Context, address *url.URL) (session, error) {
	config := mysql.NewConfig()
	config.Net, config.Addr = "tcp", address.Host
	config.User = address.User.Username()
	config.Passwd, _ = address.User.Password()
	config.DBName = strings.TrimPrefix(address.Path, "/")
	config.ParseTime = true // cheaper than having the driver print each date
	config.DialFunc = dialBuffered
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	conn, err := connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return driverSession{conn.(driverConn)}, nil
}
