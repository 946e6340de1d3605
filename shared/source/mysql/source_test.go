package mysql

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tablescope/tablescope/infra/testbed"
	"github.com/tablescope/tablescope/shared/catalog"
	"github.com/tablescope/tablescope/shared/source"
	"github.com/tablescope/tablescope/shared/source/sourcetest"
)

func onEachServer(t *testing.T, test func(*testing.T, *testbed.Database)) {
	for _, server := range []testbed.Server{testbed.MySQL, testbed.MySQLOld, testbed.MariaDB} {
		t.Run(server.Name, func(t *testing.T) {
			t.Parallel()
			test(t, server.NewDatabaseWith(t, "CHARACTER SET utf8mb4"))
		})
	}
}

func TestConformance(t *testing.T) {
	onEachServer(t, func(t *testing.T, db *testbed.Database) {
		sourcetest.Run(t, sourcetest.Engine{Open: Open, Location: db.URL, Exec: db.Exec, Analyze: "ANALYZE TABLE", KeyTypes: map[string]func(int) string{
			"bigint unsigned":              func(n int) string { return fmt.Sprint("18446744073709551615 - ", n) },
			"decimal(40,3)":                func(n int) string { return fmt.Sprintf("1000000000000000000000000000000.%03d", n) },
			"binary(4)":                    func(n int) string { return fmt.Sprintf("X'ff%04x'", n*97) },
			"datetime(6)":                  func(n int) string { return fmt.Sprintf("'2024-10-27 01:30:00.%06d'", n) },
			"timestamp(3)":                 func(n int) string { return fmt.Sprintf("'2024-10-27 01:30:00.%03d'", n) },
			"char(8) character set ascii":  func(n int) string { return fmt.Sprintf("'%c%d'", "aB?_Z"[n%5], n) },
			"char(8) character set latin1": func(n int) string { return fmt.Sprintf("'%c%d'", []rune("aAäZ€")[n%5], n) },
		}, Nap: "sleep(30)", Reshapings: map[string]string{"retyped": "ALTER TABLE %s MODIFY price varchar(20)", "truncated": "TRUNCATE %s"}})
	})
}

// MySQL 8 does not store such bytes.
func TestAnASCIIKeyWithOtherBytesIsReadOnce(t *testing.T) {
	const rows = 200
	for _, server := range []testbed.Server{testbed.MySQLOld, testbed.MariaDB} {
		db := server.NewDatabase(t)
		values := make([]string, rows)
		for i := range values {
			values[i] = fmt.Sprintf("(UNHEX('%x'), %d)", fmt.Sprint([]string{"A", "B\xe9", "BC", "C\xff"}[i%4], i), i)
		}
		db.Exec(t, "SET sql_mode = ''; CREATE TABLE t (s varchar(20) CHARACTER SET ascii PRIMARY KEY, n int); INSERT INTO t VALUES "+strings.Join(values, ", "))
		opened, tables := sourcetest.Engine{Open: Open, Location: db.URL}.Describe(t)
		table, counted := &tables[0], int64(0)
		var pause atomic.Bool
		pause.Store(true) // so that each row ends a statement
		for rest := new(source.Range); rest != nil && counted <= rows; {
			result, err := opened.Read(t.Context(), &source.Scan{Table: table, Columns: table.Columns, Range: *rest, Pause: &pause})
			if err != nil {
				t.Fatal(err)
			}
			rest, counted = result.Rest, counted+result.State.Rows
		}
		if counted != rows || table.Key == nil {
			t.Errorf("%s: %d rows by the key %v", server.Name, counted, table.Key)
		}
	}
}

func TestAViewOnALockedTableIsReportedAsLocked(t *testing.T) {
	onEachServer(t, func(t *testing.T, db *testbed.Database) {
		db.Exec(t, "CREATE TABLE base (n int); CREATE VIEW seen AS SELECT n FROM base")
		user, location := db.NewUser(t)
		db.Exec(t, "GRANT SELECT ON * TO "+user)
		opened, tables := sourcetest.Engine{Open: Open, Location: location}.Describe(t, "seen")
		holder, err := db.DB.Conn(t.Context())
		if err == nil {
			defer holder.Close()
			_, err = holder.ExecContext(t.Context(), "LOCK TABLES base WRITE")
		}
		if err != nil {
			t.Fatal(err)
		}
		if _, err := opened.Read(t.Context(), &source.Scan{Table: &tables[0], Columns: tables[0].Columns}); source.FaultOf(err) != source.Locked {
			t.Errorf("got %v", err)
		}
		if _, err := holder.ExecContext(t.Context(), "UNLOCK TABLES"); err != nil {
			t.Error(err)
		}
	})
}

func TestLongTextIsWeighedInLittleSpace(t *testing.T) {
	w := &characterWeights{forms: make([]uint64, basicPlaneEnd)}
	for r := range w.forms {
		w.forms[r] = 1<<countShift | uint64(r%251)
	}
	const piece, times = "é中a🙂", 100_000
	got := w.canonical(nil, []byte(strings.Repeat(piece, times)))
	if want := strings.Repeat(string(w.canonical(nil, []byte(piece))), times); string(got) != want || cap(got) > 2*times*len(piece) {
		t.Errorf("%d bytes in a space of %d, want %d", len(got), cap(got), len(want))
	}
}

func TestATruncateBetweenTransactionsIsFoundEvenIfRowsCameSince(t *testing.T) {
	onEachServer(t, func(t *testing.T, db *testbed.Database) {
		user, unprivileged := db.NewUser(t)
		db.Exec(t, "GRANT SELECT ON * TO "+user+"; CREATE TABLE seed (n int); INSERT INTO seed VALUES (1)"+strings.Repeat(", (1)", 59))
		const fill = "INSERT INTO %[1]s (pad) SELECT repeat('x', 1000) FROM seed a, seed b LIMIT %[2]d; ANALYZE TABLE %[1]s"
		for name, c := range map[string]struct {
			location, key string
			refilled      int
		}{
			"by_id": {db.URL, "", 3600}, "by_counter": {unprivileged, "id int AUTO_INCREMENT PRIMARY KEY,", 2000}, "by_size": {unprivileged, "", 10},
		} {
			db.Exec(t, fmt.Sprintf("CREATE TABLE %[1]s (%[3]s pad varbinary(1000)); "+fill, name, 3600, c.key))
			opened, tables := sourcetest.Engine{Open: Open, Location: c.location}.Describe(t, name)
			db.Exec(t, fmt.Sprintf("TRUNCATE %[1]s; "+fill, name, c.refilled))
			if _, err := opened.Read(t.Context(), &source.Scan{Table: &tables[0]}); source.FaultOf(err) != source.Reshaped {
				t.Errorf("%s: %v", name, err)
			}
		}
	})
}

func TestOnlyAReadHasTheServerSearchAllItsTablesForIDs(t *testing.T) {
	onEachServer(t, func(t *testing.T, db *testbed.Database) {
		db.Exec(t, "CREATE TABLE seed (n int); INSERT INTO seed VALUES (1)"+strings.Repeat(", (1)", 59)+
			"; CREATE TABLE large (pad varbinary(1000)); INSERT INTO large SELECT repeat('x', 1000) FROM seed a, seed b; ANALYZE TABLE large")
		opened, read := sourcetest.Engine{Open: Open, Location: db.URL}.Describe(t, "large")
		listed := []catalog.Table{{Identity: read[0].Identity, Kind: read[0].Kind}}
		err := opened.Describe(t.Context(), listed, source.Detail{Access: true, Definitions: true})
		if err != nil || parseShape(&read[0]).Files == nil || parseShape(&listed[0]).Files != nil || !listed[0].NeedsLookout {
			t.Errorf("%v: a read has %s, and a catalog %+v", err, read[0].Shape, listed[0])
		}
	})
}

// Pieces that some collation holds equal, ignores, expands or contracts.
var confusable = []string{
	"a", "A", "á", "a\u0301", "ä", "ae", "æ", "å", "aa", "ß", "ss", "s", "c", "h", "ch", "l", "·", "ŀ", "i", "I", "ı", "İ", " ", "\u00a0", "\u3000", "\t", "\n", "\x00", "\x7f",
	"\u200b", "\u00ad", "и", "\u0306", "й", "е", "ё", "가", "\u1100", "\u1161", "か", "カ", "が", "ｶ", "ー", "中", "丽", "\U0002F800", "\U00020000", "\U00030000", "\U00030001", "🙂", "🙃", "\uFFFD",
	"\U000E0100", "\U000F0000", "𝐚", "ﷺ", "เ", "ก", "?", "`", "{", "@", "[", "~", "plainasciiword", "PlainAsciiWord", "plainásciiword", "_under_score_", "zzzzzzzz", "ZZZZZZZZ",
}

func TestTextIsComparedAsTheServerComparesIt(t *testing.T) {
	onEachServer(t, func(t *testing.T, db *testbed.Database) {
		r := rand.New(rand.NewPCG(1, 2))
		var values []string
		add := func(text string) { values = append(values, fmt.Sprintf("(_utf8mb4 X'%x')", text)) }
		for _, a := range confusable {
			add(a)
			for _, b := range confusable {
				add(a + b)
			}
			for range 10 {
				add(confusable[r.IntN(len(confusable))] + a + confusable[r.IntN(len(confusable))])
			}
		}
		for char := rune(1); char < 0xA000; char += 1 + char/0x500 {
			add(string(char))
		}
		db.Exec(t, "CREATE TABLE seed (v varchar(50)); INSERT INTO seed VALUES "+strings.Join(values, ","))
		for some := range slices.Chunk(collationsToTry(t, db), 100) {
			compareWithServer(t, db, some)
		}
	})
}

func compareWithServer(t *testing.T, db *testbed.Database, collations []string) {
	var columns, converted []string
	for _, name := range collations {
		columns = append(columns, fmt.Sprintf("%s varchar(50) COLLATE %[1]s", name))
		converted = append(converted, fmt.Sprintf("CONVERT(v USING %s)", charsetOf(name)))
	}
	db.Exec(t, fmt.Sprintf("SET sql_mode = ''; DROP TABLE IF EXISTS t; CREATE TABLE t (%s) ENGINE = MyISAM; INSERT INTO t SELECT %s FROM seed",
		strings.Join(columns, ","), strings.Join(converted, ",")))

	opened, err := Open(t.Context(), source.Settings{Location: db.URL, Connections: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	tables := []catalog.Table{{Identity: identity([]string{db.Name, "t"})}}
	if err := opened.Describe(t.Context(), tables, source.Detail{Access: true}); err != nil {
		t.Fatal(err)
	}
	table := &tables[0]
	for i := range table.Columns {
		table.Columns[i].Safe = true
	}
	result, err := opened.Read(t.Context(), &source.Scan{Table: table, Columns: table.Columns})
	if err != nil {
		t.Fatal(err)
	}
	for i, name := range collations {
		if table.Columns[i].Equality == catalog.ServerEquality {
			distinct, unique, err := opened.CountDistinct(t.Context(), table, &table.Columns[i])
			if err != nil {
				t.Fatal(err)
			}
			result.State.Columns[i].SetServerCounts(distinct, unique)
		} else if used := opened.(*database).collations[name].method; used != methodOf(name) {
			t.Errorf("%s fell back to method %d", name, used)
		}
		var distinct, length int64
		if err := db.DB.QueryRow(fmt.Sprintf("SELECT COUNT(DISTINCT %s), SUM(CHAR_LENGTH(%[1]s)) FROM t", name)).Scan(&distinct, &length); err != nil {
			t.Fatal(err)
		}
		p := result.State.Columns[i].Profile(&table.Columns[i])
		if *p.DistinctCount != distinct || p.Sum.String() != fmt.Sprint(length) {
			t.Errorf("%s: %d distinct in %s characters, want %d in %d", name, *p.DistinctCount, p.Sum, distinct, length)
		}
	}
}

var (
	everyCollation = flag.Bool("every-collation", false, "compare text under each collation that the servers have, which takes a minute")
	// These have contractions, several levels, characters of several bytes, or weights that cannot be trusted.
	telling = regexp.MustCompile(`^(utf8mb4_(0900|da_|ja_|czech|turkish|thai|uca1400_(nopad_)?a)|latin1|cp1251|gbk|gb18030|big5|tis620|sjis|euckr|utf16_(general|bin))`)
)

func collationsToTry(t *testing.T, db *testbed.Database) (names []string) {
	sql := "SELECT collation_name FROM information_schema.collation_character_set_applicability"
	if db.Server.Name == testbed.MariaDB.Name {
		sql = strings.Replace(sql, "collation_name", "full_collation_name", 1)
	}
	rows, err := db.DB.Query(sql)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	for rows.Next() {
		var name string
		if rows.Scan(&name) == nil && name != "binary" && (*everyCollation || methodOf(name) < byServerWeights || telling.MatchString(name)) {
			names = append(names, name)
		}
	}
	if rows.Err() != nil || len(names) < 20 {
		t.Fatalf("%d collations: %v", len(names), rows.Err())
	}
	return names
}

func TestOnlyThisMachineGoesWithoutVerifiedTLS(t *testing.T) {
	for location, want := range map[string]string{
		"mysql://u@localhost/d":                              modeAllow,
		"mysql://u@/d?socket=/run/mysqld.sock":               modeAllow,
		"mysql://u@db.example.com/d":                         modeVerifyFull,
		"mysql://u@db.example.com/d?ssl-mode=DISABLED":       modeDisable,
		"mysql://u@db.example.com/d?tls=skip-verify":         modeRequire,
		"mysql://u@localhost/d?sslMode=VERIFY_IDENTITY":      modeVerifyFull,
		"mysql://u@db.example.com/d?charset=utf8mb4&tls=yes": "the URL's sslmode must be",
		"mysql://u@db.example.com/d?sllmode=require":         `unknown setting "sllmode"`,
	} {
		config, err := parseConfig(location)
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && (config.mode != want || config.tls.InsecureSkipVerify == (want == modeVerifyFull)) {
			t.Errorf("%s gives %+v and %v, want %s", location, config, err, want)
		}
	}
}
