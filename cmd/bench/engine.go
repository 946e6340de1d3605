package main

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
)

// An engine holds all that differs between the databases. Its SQL fragments are fmt formats.
type engine struct {
	name    string
	connect func(ctx context.Context, address *url.URL) (session, error)
	quote   func(identifier string) string

	// For making workloads.
	like          string // another engine, whose scripts serve
	random        func(seed int) string
	pick          string // of a 1-based position and a list
	series        string // of a row count: a table with the one column g
	daysAfter     string // of a date and a number
	jsonType      string
	beforeLoading []string
	afterLoading  func(tables []table) []string

	// For the floor: two conditions that share a table's rows evenly.
	halves   func(ctx context.Context, s session, t table) ([]string, error)
	selected string // of a column, if it is not to be read as it is

	// For OpenMetadata's plan.
	currentSchema string
	tableMetrics  string // of a table's name
	length        string // of a column
	sum           string // of a value
	percentile    string // of a value, a fraction and a table
	usesSchema    bool   // every task starts with USE
}

// A session is one connection, without TLS.
type session interface {
	// query returns the rows as text, with "" for NULL.
	query(ctx context.Context, sql string) ([][]string, error)
	// discard reads the rows in the binary protocol and returns their number.
	discard(ctx context.Context, sql string) (int64, error)
	close()
}

// A server is a running engine, reached as its administrator.
type server struct {
	*engine
	address url.URL
	pid     int // 0 when unknown: its CPU time is then not reported
}

func findServer(name string) (server, error) {
	for _, e := range []*engine{&postgresEngine, &mysqlEngine, mariaDBEngine()} {
		if e.name != name {
			continue
		}
		variable := "TABLESCOPE_TEST_" + strings.ToUpper(name)
		address, err := url.Parse(os.Getenv(variable))
		if err != nil || address.Host == "" {
			return server{}, fmt.Errorf("%s holds no server's URL; `make bench` starts the servers and sets it", variable)
		}
		pid, _ := strconv.Atoi(os.Getenv(variable + "_PID"))
		return server{engine: e, address: *address, pid: pid}, nil
	}
	return server{}, fmt.Errorf("unknown engine %q: choose postgres, mysql or mariadb, or for speed and commands sqlite", name)
}

func execute(ctx context.Context, s session, statements ...string) error {
	for _, statement := range statements {
		if _, err := s.query(ctx, statement); err != nil {
			return fmt.Errorf("%.60q: %w", strings.TrimSpace(statement), err)
		}
	}
	return nil
}

func queryValue(ctx context.Context, s session, sql string) (string, error) {
	rows, err := s.query(ctx, sql)
	if err != nil {
		return "", fmt.Errorf("%.60q: %w", sql, err)
	}
	if len(rows) == 0 {
		return "", fmt.Errorf("%.60q gave no row", sql)
	}
	return rows[0][0], nil
}

// share hands the statements, in order, to a number of new connections.
func share(ctx context.Context, db *database, connections int, statements []string, run func(context.Context, session, string) error) error {
	queue := make(chan string, len(statements))
	for _, statement := range statements {
		queue <- statement
	}
	close(queue)

	group, ctx := errgroup.WithContext(ctx)
	for range min(connections, len(statements)) {
		group.Go(func() error {
			s, err := db.open(ctx)
			if err != nil {
				return err
			}
			defer s.close()
			for statement := range queue {
				if err := run(ctx, s, statement); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// dialBuffered spares the floor the system calls that the drivers' buffers of 4 and 8 KB would cost it.
func dialBuffered(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return bufferedConn{conn, bufio.NewReaderSize(conn, 256<<10)}, nil
}

type bufferedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }
