package release

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/internal/testenv"
	"hongbao/test/api"
)

const (
	crowd  = 200
	shares = 50
	total  = 8888
)

func TestThePackageServesAsItComes(t *testing.T) {
	u := readUnit(t, unpack(t))
	assert.Contains(t, u.env, "HONGBAO_LISTEN=127.0.0.1:8080")
	u.serveRushAndRound(t)
	assert.FileExists(t, filepath.Join(u.stateDir, "hongbao.db"))
}

func TestThePackageServesOnPostgres(t *testing.T) {
	root := unpack(t)
	skipIfMissing(t, testenv.Missing())
	postgres, err := testenv.StartPostgres()
	require.NoError(t, err)
	t.Cleanup(postgres.Close)
	redis, err := testenv.StartRedis()
	require.NoError(t, err)
	t.Cleanup(redis.Close)
	database, err := postgres.NewDatabase()
	require.NoError(t, err)
	settings := fmt.Appendf(nil, "%sDATABASE_URL=%s\nREDIS_URL=%s\nHONGBAO_JWT_SECRET=%s\n", read(t, root, settingsPath), database, redis.URL(), testenv.Secret)
	require.NoError(t, os.WriteFile(filepath.Join(root, settingsPath), settings, 0o600))

	u := readUnit(t, root)
	u.serveRushAndRound(t)
	assert.NoFileExists(t, filepath.Join(u.stateDir, "hongbao.db"))
}

func (u unit) serveRushAndRound(t *testing.T) {
	require.NoError(t, os.MkdirAll(u.stateDir, 0o700))
	address, err := testenv.FreeAddr()
	require.NoError(t, err)
	server, err := testenv.StartServerWithArgs(u.binary, u.args, append(u.env, "HONGBAO_LISTEN="+address)...)
	require.NoError(t, err)
	t.Cleanup(server.Close)
	assert.Contains(t, server.Output(), `"version":"`+version+`"`)
	backend := api.Client{URL: server.URL(), Token: strings.TrimSpace(run(t, u.env, u.binary, "token", "--service", "backend"))}

	for _, page := range []string{"/", "/demo", "/console"} {
		status, err := backend.Probe(t.Context(), page)
		require.NoError(t, err)
		assert.Equal(t, http.StatusOK, status, page)
	}
	_, err = backend.Deposit(t.Context(), api.TransferInput{UserID: "shop", Amount: 2 * total, Currency: "CNY", IdempotencyKey: "budget"})
	require.NoError(t, err)
	rush(t, backend)
	round(t, backend)

	require.NoError(t, server.Terminate(), server.Output())
	assert.Contains(t, run(t, u.env, u.binary, "audit"), fmt.Sprintf("1 campaigns, 2 packets, %d records", 2*shares))
}

func rush(t *testing.T, backend api.Client) {
	p, err := backend.Send(t.Context(), api.SendInput{SenderID: "shop", TotalAmount: total, Count: shares, IdempotencyKey: "rush"})
	require.NoError(t, err)
	assertCrowdWinsAll(t, func(user string) (*api.Record, error) {
		result, err := backend.Grab(t.Context(), api.GrabInput{PacketID: p.ID, UserID: user})
		return result.Record, err
	})
}

func round(t *testing.T, backend api.Client) {
	c, err := backend.CreateCampaign(t.Context(), api.CampaignInput{
		Name: "Rain", SenderID: "shop", TimeZone: "Asia/Shanghai", IdempotencyKey: "round",
		Rounds: []api.RoundInput{{DurationSeconds: 3600, Prizes: []api.PrizeInput{{Name: "Cash", Currency: "CNY", Count: shares, TotalAmount: total}}}},
	})
	require.NoError(t, err)
	assertCrowdWinsAll(t, func(user string) (*api.Record, error) {
		result, err := backend.Draw(t.Context(), api.DrawInput{RoundID: c.Rounds.Nodes[0].ID, UserID: user, Attempt: 1})
		if result.Record == nil {
			return nil, err
		}
		return &result.Record.Record, err
	})
}

// assertCrowdWinsAll has the whole crowd try at once. A try that loses gives no record.
func assertCrowdWinsAll(t *testing.T, try func(user string) (*api.Record, error)) {
	records := make([]*api.Record, crowd)
	var tries sync.WaitGroup
	for i := range records {
		tries.Go(func() {
			var err error
			records[i], err = try(fmt.Sprint("user-", i))
			assert.NoError(t, err)
		})
	}
	tries.Wait()

	var winners, won int64
	for _, record := range records {
		if record != nil {
			winners, won = winners+1, won+record.Amount
		}
	}
	assert.EqualValues(t, shares, winners)
	assert.EqualValues(t, total, won)
}
