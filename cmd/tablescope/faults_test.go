package main

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tablescope/tablescope/infra/testbed"
	"github.com/tablescope/tablescope/shared/history"
)

func onEachServer(t *testing.T, servers []testbed.Server, test func(*testing.T, *testbed.Database)) {
	t.Parallel()
	for _, server := range servers {
		t.Run(server.Name, func(t *testing.T) {
			t.Parallel()
			test(t, server.NewDatabase(t))
		})
	}
}

var (
	mainServers     = []testbed.Server{testbed.Postgres, testbed.MySQL}
	postgresServers = []testbed.Server{testbed.Postgres, testbed.PostgresOld}
)

func edited(location string, edit func(*url.URL)) string {
	parsed, _ := url.Parse(location)
	edit(parsed)
	return parsed.String()
}

func TestAConnectionFaultGetsOneLineWithoutTheSecret(t *testing.T) {
	onEachServer(t, testbed.All, func(t *testing.T, db *testbed.Database) {
		parsed, _ := url.Parse(db.URL)
		password, _ := parsed.User.Password()
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		closedPort := listener.Addr().String()
		_ = listener.Close()

		for location, want := range map[string][]string{
			edited(db.URL, func(u *url.URL) { u.User = url.UserPassword("admin", "hunter2") }): {"refused the password", "check"},
			edited(db.URL, func(u *url.URL) { u.Path = "/nowhere" }):                           {`"nowhere" does not exist`, "check its name"},
			edited(db.URL, func(u *url.URL) { u.Host = closedPort }):                           {"cannot reach " + closedPort, "check the host and port"},
			db.URL + "?sslmode=sometimes":                                                      {"sslmode"},
			strings.Replace(db.URL, password, "hunter2/x", 1):                                  {"percent-encode"},
			strings.Replace(db.URL, password, "12/hunter2", 1):                                 {"percent-encode"},
			strings.Replace(db.URL, password, "12#hunter2", 1):                                 {"percent-encode"},
			strings.Replace(db.URL, password, "12?hunter2", 1):                                 {"percent-encode"},
			strings.Replace(db.URL, "://", ":/", 1):                                            {"is not a file"},
			"oracle" + db.URL[len(db.Server.Engine):]:                                          {"must start with postgres://"},
		} {
			o := tablescope(t, "profile", location)
			o.expectRefusal(want...)
			o.expectNowhere(password, "hunter2")
		}
		for _, args := range [][]string{{db.URL}, {"demo", db.URL}, {"profile", "x", "--connections=" + db.URL}} {
			o := tablescope(t, args...)
			o.expectRefusal()
			o.expectNowhere(password)
		}
	})
}

func TestTLS(t *testing.T) {
	onEachServer(t, mainServers, func(t *testing.T, db *testbed.Database) {
		db.Exec(t, "CREATE TABLE a (n int)")
		authority := "&sslrootcert=" + url.QueryEscape(os.Getenv("TABLESCOPE_TEST_CA"))
		for _, query := range []string{"sslmode=require", "sslmode=verify-ca" + authority, "sslmode=verify-full" + authority} {
			profiled(t, exitOK, db.URL+"?"+query)
		}
		for _, mode := range []string{"verify-ca", "verify-full"} {
			tablescope(t, "profile", db.URL+"?sslmode="+mode).expectRefusal("cannot verify the TLS certificate", "sslrootcert=FILE")
		}
	})
}

func TestAServerWithoutTLSIsRefused(t *testing.T) {
	onEachServer(t, []testbed.Server{testbed.PostgresOld, testbed.MariaDB}, func(t *testing.T, db *testbed.Database) {
		tablescope(t, "profile", db.URL+"?sslmode=verify-full").expectRefusal("does not offer TLS", "sslmode=disable")
	})
}

func TestAMissingGrantCostsOnlyWhatItHides(t *testing.T) {
	onEachServer(t, testbed.All, func(t *testing.T, db *testbed.Database) {
		user, location := db.NewUser(t)
		if db.Server.Engine == "mysql" {
			tablescope(t, "profile", location).expectRefusal("GRANT SELECT, SHOW VIEW ON `" + db.Name + "`.*")
		}
		db.Exec(t, fmt.Sprintf(`CREATE TABLE granted AS SELECT 1 AS n; CREATE TABLE half AS SELECT 2 AS shown, 3 AS hidden; CREATE TABLE denied AS SELECT 4 AS n;
			GRANT SELECT ON granted TO %s; GRANT SELECT (shown) ON half TO %[1]s; GRANT INSERT ON denied TO %[1]s`, user))
		o := profiled(t, exitIncomplete, location)
		o.expectStatus("granted", history.OK)
		o.expectStatus("half", history.Partial, "GRANT SELECT")
		o.expect("half", "shown", "sum=2")
		o.expectStatus("denied", history.Failed, "GRANT SELECT ON", user)

		// The advice must work as it is given.
		for _, table := range o.Tables {
			for _, problem := range table.Problems {
				_, statement, _ := strings.Cut(problem, "; run ")
				db.Exec(t, statement)
			}
		}
		profiled(t, exitOK, location).expect("half", "hidden", "sum=3")
	})
}

func TestAColumnThatCannotBeReadCostsOnlyThatColumn(t *testing.T) {
	onEachServer(t, mainServers, func(t *testing.T, db *testbed.Database) {
		failing := map[string]string{"postgres": "word::int", "mysql": "json_extract(word, '$')"}[db.Server.Engine]
		db.Exec(t, fmt.Sprintf(`CREATE TABLE base (n int, word varchar(30)); INSERT INTO base VALUES (1, '1'), (2, 'ada@example.com');
			CREATE VIEW some_fail AS SELECT n, %s AS bad, n * 2 AS doubled, n * 3 AS tripled, %[1]s AS worse FROM base;
			CREATE VIEW all_fail AS SELECT n FROM base WHERE %[1]s = 1`, failing))
		o := profiled(t, exitIncomplete, db.URL, "--views")
		o.expectStatus("base", history.OK)
		o.expectStatus("some_fail", history.Partial, `column "bad"`, `column "worse"`)
		o.expect("some_fail", "", "rowCount=2")
		o.expect("some_fail", "tripled", "sum=9")
		o.expect("some_fail", "bad", "valuesCount=", `problem="the server raised…`)
		o.expectStatus("all_fail", history.Failed, "the server raised")
		o.expectNowhere("ada@example.com")
	})
}

func TestALockedTableCostsOnlyThatTable(t *testing.T) {
	onEachServer(t, mainServers, func(t *testing.T, db *testbed.Database) {
		db.Exec(t, "CREATE TABLE free AS SELECT 1 AS n; CREATE TABLE held AS SELECT 2 AS n")
		holder, err := db.DB.Conn(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		defer holder.Close()
		lock, unlock := "BEGIN; LOCK held", "ROLLBACK"
		if db.Server.Engine == "mysql" {
			lock, unlock = "LOCK TABLES held WRITE", "UNLOCK TABLES"
		}
		if _, err := holder.ExecContext(t.Context(), lock); err != nil {
			t.Fatal(err)
		}
		defer func() { _, _ = holder.ExecContext(t.Context(), unlock) }()
		o := profiled(t, exitIncomplete, db.URL)
		o.expectStatus("free", history.OK)
		o.expectStatus("held", history.Failed, "holds a lock")
	})
}

func TestRowLevelSecurityMakesAProfilePartial(t *testing.T) {
	onEachServer(t, postgresServers, func(t *testing.T, db *testbed.Database) {
		user, location := db.NewUser(t)
		db.Exec(t, fmt.Sprintf(`CREATE TABLE filtered AS SELECT generate_series(1, 10) AS n; CREATE TABLE unfiltered AS TABLE filtered; CREATE TABLE no_policy AS TABLE filtered;
			ALTER TABLE filtered ENABLE ROW LEVEL SECURITY; ALTER TABLE unfiltered ENABLE ROW LEVEL SECURITY; ALTER TABLE no_policy ENABLE ROW LEVEL SECURITY;
			CREATE POLICY few ON filtered USING (n <= 3); CREATE POLICY others ON filtered TO admin USING (true); CREATE POLICY everything ON unfiltered TO %s USING (true);
			CREATE VIEW through AS TABLE filtered; ALTER VIEW through OWNER TO %[1]s; GRANT SELECT ON ALL TABLES IN SCHEMA public TO %[1]s`, user))
		o := profiled(t, exitIncomplete, location, "--views")
		for table, rows := range map[string]string{"filtered": "3", "through": "3", "no_policy": "0"} {
			o.expectStatus(table, history.Partial, "row-level security", "BYPASSRLS")
			o.expect(table, "", "rowCount="+rows)
		}
		o.expectStatus("unfiltered", history.OK)
		profiled(t, exitOK, db.URL).expect("filtered", "", "rowCount=10")
	})
}

func TestNothingIsWrittenToTheSource(t *testing.T) {
	onEachServer(t, mainServers, func(t *testing.T, db *testbed.Database) {
		db.Exec(t, "CREATE TABLE visits (n int);"+map[string]string{
			"postgres": "CREATE FUNCTION visit() RETURNS int LANGUAGE sql AS 'INSERT INTO visits VALUES (1) RETURNING n';",
			"mysql":    "CREATE FUNCTION visit() RETURNS int DETERMINISTIC BEGIN INSERT INTO visits VALUES (1); RETURN 1; END;",
		}[db.Server.Engine]+"CREATE VIEW writes AS SELECT visit() AS n")
		if p := profiled(t, exitIncomplete, db.URL, "--table", "writes").table("writes"); !strings.Contains(strings.ToLower(p.Problems[0]), "only transaction") {
			t.Errorf("the view's problem is %q", p.Problems)
		}
		profiled(t, exitOK, db.URL).expect("visits", "", "rowCount=0")
	})
}

func TestAUserWithOneConnectionIsServed(t *testing.T) {
	onEachServer(t, mainServers, func(t *testing.T, db *testbed.Database) {
		user, location := db.NewUser(t)
		for i := range 12 {
			db.Exec(t, fmt.Sprintf("CREATE TABLE t%d AS SELECT 1 AS n; GRANT SELECT ON t%[1]d TO %s", i, user))
		}
		db.Exec(t, "ALTER USER "+user+map[string]string{"postgres": " CONNECTION LIMIT 1", "mysql": " WITH MAX_USER_CONNECTIONS 1"}[db.Server.Engine])
		profiled(t, exitOK, location)
	})
}

func TestATimeoutOrInterruptEndsTheQueryOnTheServer(t *testing.T) {
	onEachServer(t, mainServers, func(t *testing.T, db *testbed.Database) {
		sleep, running := "pg_sleep(60)::text", "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'SELECT \"nap\"%'"
		if db.Server.Engine == "mysql" {
			sleep, running = "sleep(60)", "SELECT count(*) FROM information_schema.processlist WHERE db = DATABASE() AND state = 'User sleep'"
		}
		db.Exec(t, "CREATE TABLE quick AS SELECT 1 AS n; CREATE VIEW slow AS SELECT "+sleep+" AS nap")
		await := func(want int, patience time.Duration) {
			got := -1
			for deadline := time.Now().Add(patience); got != want && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
				_ = db.DB.QueryRow(running).Scan(&got)
			}
			if got != want {
				t.Errorf("%d of our queries are running, want %d", got, want)
			}
		}
		o := profiled(t, exitIncomplete, db.URL, "--views", "--timeout", "3s")
		o.expectStatus("quick", history.OK)
		o.expectStatus("slow", history.Failed, "raise --timeout")
		await(0, 4*time.Second)

		ctx, interrupt := context.WithCancel(t.Context())
		go func() {
			await(1, time.Minute)
			interrupt()
		}()
		var output bytes.Buffer
		if code := run(ctx, []string{"profile", db.URL, "--table", "slow", "--store", t.TempDir()}, &output, &output); code != exitInterrupted {
			t.Errorf("exit %d: %s", code, &output)
		}
		await(0, 4*time.Second)
	})
}

func TestALostConnectionIsRetriedAndCountsNoRowTwice(t *testing.T) {
	onEachServer(t, mainServers, func(t *testing.T, db *testbed.Database) {
		largeTable(t, db, "large", 20_000)
		relay := newRelay(t, db.URL, 0)
		relay.cutAfter.Store(4 << 20)
		o := profiled(t, exitOK, relay.url)
		if o.expect("large", "n", "valuesCount=20000", "uniqueCount=20000"); relay.cutAfter.Load() > 0 {
			t.Error("no connection was cut")
		}
	})
}

func TestGrantsOnColumnsServeALargeTableToo(t *testing.T) {
	t.Parallel()
	db := testbed.Postgres.NewDatabase(t)
	user, location := db.NewUser(t)
	largeTable(t, db, "large", 20_000)
	db.Exec(t, "GRANT SELECT (region, n, filler) ON large TO "+user)
	o := profiled(t, exitIncomplete, location)
	o.expectStatus("large", history.Partial, `column "amount"`)
	o.expect("large", "n", "uniqueCount=20000")
}

func TestLabelsAndMessagesDiscloseNoValue(t *testing.T) {
	onEachServer(t, mainServers, func(t *testing.T, db *testbed.Database) {
		db.Exec(t, map[string]string{
			"mysql": "CREATE TABLE t (owner enum('ada@example.com', 'bo@example.com'), team set('ada@example.com')); CREATE VIEW v AS SELECT json_extract('{' + 1, '') AS x",
			"postgres": `CREATE TYPE who AS ENUM ('ada@example.com'); CREATE TABLE t (owner who); CREATE TABLE u AS SELECT 'ada@example.com' AS word;
				CREATE VIEW v AS SELECT current_setting(word) AS x, word::regclass AS y FROM u`,
		}[db.Server.Engine])
		o := profiled(t, exitIncomplete, db.URL, "--views")
		o.expect("t", "owner", `sensitive="email"`)
		o.expectNowhere("ada@example")
	})
}

func TestMoreCaseBlindColumnsThanAQueryHasRoomFor(t *testing.T) {
	t.Parallel()
	db := testbed.Postgres.NewDatabase(t)
	db.Exec(t, `CREATE EXTENSION citext; DO $$ BEGIN EXECUTE (SELECT format('CREATE TABLE t AS SELECT %s FROM unnest(ARRAY[''a'', ''A'']::citext[]) v', string_agg('v AS c' || n, ', '))
		FROM generate_series(1, 840) n); END $$`)
	profiled(t, exitOK, db.URL).expect("t", "c840", "valuesCount=2", "distinctCount=1")
}
