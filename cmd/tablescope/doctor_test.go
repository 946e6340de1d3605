package main

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/tablescope/tablescope/infra/testbed"
	"github.com/tablescope/tablescope/shared/doctor"
)

// diagnosed runs doctor, and checks which step fails first and what it says.
func diagnosed(t *testing.T, code int, failing string, says []string, args ...string) *doctor.Report {
	t.Helper()
	o := tablescope(t, append([]string{"doctor", "--format", "json"}, args...)...)
	var report doctor.Report
	if o.code != code || json.Unmarshal([]byte(o.stdout), &report) != nil {
		t.Fatalf("exit %d, want %d: %s%s", o.code, code, o.stdout, o.stderr)
	}
	failed := doctor.Check{}
	for _, check := range report.Checks {
		if check.Status == doctor.Fail && failed.Name == "" {
			failed = check
		}
	}
	if expectParts(t, failed.Detail, says...); failed.Name != failing {
		t.Errorf("%+v fails, want %q", failed, failing)
	}
	return &report
}

func TestDoctorPrintsTheGrantsThatAreMissing(t *testing.T) {
	onEachServer(t, testbed.All, func(t *testing.T, db *testbed.Database) {
		user, location := db.NewUser(t)
		db.Exec(t, fmt.Sprintf(`CREATE TABLE fine (n int); CREATE TABLE half (n int, m int); CREATE TABLE denied (n int); CREATE TABLE unwanted (n int); CREATE VIEW v AS SELECT n FROM fine;
			GRANT SELECT ON fine TO %s; GRANT SELECT (n) ON half TO %[1]s; GRANT REFERENCES ON denied TO %[1]s; GRANT REFERENCES ON unwanted TO %[1]s; GRANT REFERENCES ON v TO %[1]s`, user))
		if db.Server.Engine == "postgres" {
			db.Exec(t, `CREATE SCHEMA "Other"; CREATE TABLE "Other".t (n int); ALTER TABLE "Other".t ENABLE ROW LEVEL SECURITY`)
		}
		args := []string{location, "--views", "--exclude", "unwanted"}
		grants := strings.Join(diagnosed(t, exitFindings, "grants", []string{"cannot be read in full"}, args...).Grants, ";\n")
		if expectParts(t, tablescope(t, append([]string{"doctor"}, args...)...).stdout, grants); strings.Contains(grants, "fine") || strings.Contains(grants, "unwanted") {
			t.Errorf("more is asked than needed: %s", grants)
		}
		db.Exec(t, grants)
		diagnosed(t, exitOK, "", nil, args...)
		profiled(t, exitOK, location, args[1:]...)
	})
}

func TestDoctorExplainsTheUsualFaults(t *testing.T) {
	onEachServer(t, mainServers, func(t *testing.T, db *testbed.Database) {
		user, location := db.NewUser(t)
		if db.Exec(t, "CREATE TABLE t (n int)"); db.Server.Engine == "postgres" {
			db.Exec(t, "GRANT SELECT ON t TO "+user)
		}
		diagnosed(t, exitCannotRun, "database", []string{"case-sensitive", fmt.Sprintf("put %q", db.Name)}, edited(db.URL, func(u *url.URL) { u.Path = strings.ToUpper(u.Path) }))
		diagnosed(t, exitCannotRun, "tls", []string{"sslrootcert"}, db.URL+"?sslmode=verify-full")
		diagnosed(t, exitCannotRun, "login", []string{"refused the password"}, edited(location, func(u *url.URL) { u.User = url.UserPassword(user, "wrong") }))
		expectParts(t, tablescope(t, "doctor", db.URL+"?sslmode=require").stdout, "encrypted, but the server's certificate is not verified")
		if db.Server.Engine == "postgres" {
			db.Exec(t, "REVOKE CONNECT ON DATABASE "+db.Name+" FROM PUBLIC")
		}
		db.Exec(t, diagnosed(t, exitCannotRun, "database", []string{"GRANT"}, location).Grants[0])
		diagnosed(t, exitOK, "", nil, location)
		if db.Server.Engine == "postgres" {
			return
		}

		db.Exec(t, "ALTER USER "+user+" REQUIRE SSL")
		diagnosed(t, exitCannotRun, "tls", []string{"only with TLS", "sslmode=verify-full"}, location)
		db.Exec(t, fmt.Sprintf("RENAME USER %s TO %[1]s@'db.example.com'", user))
		defer db.Exec(t, fmt.Sprintf("RENAME USER %s@'db.example.com' TO %[1]s", user))
		diagnosed(t, exitCannotRun, "login", []string{"tied to another host", " from "}, location)
	})
}

func TestGrantsThroughARoleCount(t *testing.T) {
	onEachServer(t, []testbed.Server{testbed.MySQL, testbed.MariaDB}, func(t *testing.T, db *testbed.Database) {
		user, location := db.NewUser(t)
		role, to := "role_"+db.Name, map[string]string{testbed.MySQL.Name: " TO ", testbed.MariaDB.Name: " FOR "}[db.Server.Name]
		db.Exec(t, fmt.Sprintf("CREATE TABLE t AS SELECT 1 AS n; CREATE ROLE %s; GRANT SELECT ON * TO %[1]s; GRANT %[1]s TO %[2]s; SET DEFAULT ROLE %[1]s%[3]s%[2]s", role, user, to))
		defer db.Exec(t, "DROP ROLE "+role)
		diagnosed(t, exitOK, "", nil, location)
		profiled(t, exitOK, location).expect("t", "n", "sum=1")
	})
}

// MySQL 5.7 ships a plugin that, like those for IAM, PAM and LDAP, asks for the password itself.
func TestDoctorExplainsAPluginThatNeedsTLS(t *testing.T) {
	db := testbed.MySQLOld.NewDatabase(t)
	user, location := db.NewUser(t)
	db.Exec(t, "INSTALL PLUGIN cleartext_plugin_server SONAME 'auth_test_plugin.so'")
	defer db.Exec(t, "UNINSTALL PLUGIN cleartext_plugin_server")
	db.Exec(t, "ALTER USER "+user+" IDENTIFIED WITH cleartext_plugin_server")
	diagnosed(t, exitCannotRun, "tls", []string{"authentication plugin", "sslmode=verify-full"}, location)
}
