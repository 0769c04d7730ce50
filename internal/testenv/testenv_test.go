package testenv

import (
	"database/sql"
	"os"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

func needServers(t *testing.T) {
	t.Helper()
	t.Parallel()
	if err := Missing(); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
}

func execSQL(t *testing.T, url, statement string) {
	t.Helper()
	db, err := sql.Open("postgres", url)
	require.NoError(t, err)
	_, err = db.ExecContext(t.Context(), statement)
	require.NoError(t, err)
	require.NoError(t, db.Close())
}

func TestPostgresKeepsCommitsThroughCrashAndPromotion(t *testing.T) {
	needServers(t)
	primary, err := StartPostgres()
	require.NoError(t, err)
	defer primary.Close()
	url, err := primary.NewDatabase()
	require.NoError(t, err)
	execSQL(t, url, "CREATE TABLE before_crash ()")

	primary.Crash()
	require.NoError(t, primary.Start())
	standby, err := primary.StartStandby()
	require.NoError(t, err)
	defer standby.Close()
	execSQL(t, url, "CREATE TABLE before_promotion ()")

	primary.Close()
	require.NoDirExists(t, primary.dir)
	require.NoError(t, standby.Promote())
	execSQL(t, strings.Replace(url, primary.Addr(), standby.Addr(), 1), "DROP TABLE before_crash, before_promotion")
}

func TestRedisRestartsFromItsLastSnapshot(t *testing.T) {
	needServers(t)
	server, err := StartRedis()
	require.NoError(t, err)
	defer server.Close()
	client := redis.NewClient(&redis.Options{Addr: server.Addr()})
	defer func() { _ = client.Close() }()
	require.NoError(t, client.Set(t.Context(), "key", "saved", 0).Err())
	require.NoError(t, client.Save(t.Context()).Err())
	require.NoError(t, client.Set(t.Context(), "key", "unsaved", 0).Err())

	server.Kill()
	require.NoError(t, server.Start())
	require.Equal(t, "saved", client.Get(t.Context(), "key").Val())
}

func TestFailedStartReportsTheOutput(t *testing.T) {
	needServers(t)
	_, err := StartRedis("--no-such-setting", "1")
	require.ErrorContains(t, err, "no-such-setting")
}
