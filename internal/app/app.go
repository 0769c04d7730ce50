package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"hongbao/graph"
	"hongbao/internal/catalog"
	"hongbao/internal/gate"
	"hongbao/internal/grab"
	"hongbao/internal/httpserver"
	"hongbao/internal/ledger"
	"hongbao/internal/live"
	"hongbao/internal/metrics"
	"hongbao/internal/quota"
	"hongbao/internal/service"
	"hongbao/internal/store"
	"hongbao/internal/webhook"
)

// shutdownTimeout is well above the time that any request may take.
const shutdownTimeout = 15 * time.Second

// App is a running server.
type App struct {
	Addr    net.Addr
	Metrics *metrics.Metrics
	DB      *store.DB // tests set its clock
	// GeneratedSecret is set when no key was configured.
	GeneratedSecret string
	// Failed gets the error of a listener that stops by itself.
	Failed chan error

	settings Settings
	log      *slog.Logger
	closers  []func()
}

// Start starts a server. The context bounds the start alone.
func Start(ctx context.Context, settings Settings, log *slog.Logger) (*App, error) {
	settings.tidy()
	if err := settings.check(); err != nil {
		return nil, err
	}
	a := &App{Metrics: metrics.New(), Failed: make(chan error, 2), settings: settings, log: log}
	if err := a.start(ctx); err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

// Close stops the parts in the reverse of the order that they started in, so
// accepted requests finish while the queues and the database are still there.
func (a *App) Close() {
	for _, closer := range slices.Backward(a.closers) {
		closer()
	}
	a.closers = nil
}

func (a *App) onClose(closer func()) { a.closers = append(a.closers, closer) }

// background runs a loop until the app closes.
func (a *App) background(loop func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { loop(ctx) })
	a.onClose(func() {
		cancel()
		running.Wait()
	})
}

func (a *App) start(ctx context.Context) error {
	verifier, err := a.startVerifier()
	if err != nil {
		return err
	}
	instrument, err := a.startTracing(ctx)
	if err != nil {
		return err
	}
	db, err := a.openDatabase(ctx)
	if err != nil {
		return err
	}
	a.DB = db
	if err := db.Sync(ctx); err != nil {
		return a.settings.blame(err)
	}
	client, err := a.connectRedis(ctx)
	if err != nil {
		return settingError("REDIS_URL", err)
	}
	svc := a.startService(db, client)
	if err := a.startWebhook(svc); err != nil {
		return err
	}
	if err := a.serveMetrics(ctx); err != nil {
		return err
	}

	executor, quotas := graph.NewExecutor(svc, a.log), quota.New(a.settings.UserRate, db.ListingConnections())
	svc.Catalog.OnErasure(executor.ForgetQueries, quotas.ForgetIdle)
	a.Addr, err = a.serve(ctx, a.settings.Listen, httpserver.New(httpserver.Options{
		Executor: executor, Quota: quotas,
		Verifier: verifier, AllowedOrigins: a.settings.AllowedOrigins, Instrument: instrument, Log: a.log,
		Ready: db.Sync,
	}))
	return settingError("HONGBAO_LISTEN", err)
}

func (a *App) openDatabase(ctx context.Context) (*store.DB, error) {
	if a.settings.embedded() {
		unlock, err := a.settings.lockEmbedded()
		if err != nil {
			return nil, err
		}
		a.onClose(unlock)
	}
	db, _, err := a.settings.OpenMigrated(ctx)
	if err != nil {
		return nil, err
	}
	a.onClose(func() { _ = db.Close() })
	a.Metrics.TrackDatabase(func() error { return db.Sync(context.Background()) })
	a.Metrics.TrackWrites("committed", db.Writes.Committed.Load)
	a.Metrics.TrackWrites("disk_full", db.Writes.DiskFull.Load)
	a.Metrics.TrackWrites("failed", db.Writes.Failed.Load)
	return db, nil
}

// connectRedis fails for a Redis that refuses us, but not for one that is away.
func (a *App) connectRedis(ctx context.Context) (redis.UniversalClient, error) {
	address := a.settings.RedisURL
	if address == "" {
		embedded, err := gate.StartEmbedded()
		if err != nil {
			return nil, err
		}
		a.onClose(embedded.Close)
		address = embedded.URL
	}
	client, err := gate.Connect(address)
	if err != nil {
		return nil, err
	}
	a.onClose(func() { _ = client.Close() })
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if err := client.Ping(ctx).Err(); redis.IsAuthError(err) {
		return nil, err
	} else if err != nil {
		a.log.Warn("REDIS_URL does not answer; serving without Redis until it does", "error", err)
	}
	a.background(func(ctx context.Context) { gate.WatchRights(ctx, client, a.log) })
	return client, nil
}

func (a *App) startService(db *store.DB, client redis.UniversalClient) *service.Service {
	s := &service.Service{DB: db, Metrics: a.Metrics, Catalog: catalog.New(db), HasWebhook: a.settings.WebhookURL != ""}
	a.onClose(s.Catalog.Close)
	s.Hub = live.NewHub(client, s.Catalog, a.Metrics, a.log)
	a.background(s.Hub.Run)
	s.Ledger = ledger.New(db, s.Catalog, s.Hub)
	a.onClose(s.Ledger.Close)
	a.Metrics.TrackQueue("ledger", s.Ledger.Waiting)

	redisGate := gate.New(client, a.Metrics, a.log)
	a.onClose(redisGate.Close)
	s.Gate = redisGate
	s.Guesses, s.Queues = redisGate.NewGuesses(), grab.New(db, redisGate, s.Ledger, s.Catalog, s.Hub, a.Metrics)
	a.onClose(s.Guesses.Close)
	a.onClose(s.Queues.Close)
	a.background(func(ctx context.Context) { s.Sweep(ctx, a.log) })
	return s
}

func (a *App) startWebhook(s *service.Service) error {
	if a.settings.WebhookURL == "" {
		return nil
	}
	receiver, err := webhook.NewReceiver(a.settings.WebhookURL, a.settings.WebhookSecret)
	if err != nil {
		return settingError("HONGBAO_WEBHOOK_SECRET", err)
	}
	a.onClose(receiver.Close)
	a.background((&webhook.Sender{Receiver: receiver, DB: s.DB, Ledger: s.Ledger, Metrics: a.Metrics, Log: a.log}).Run)
	return nil
}

type server interface {
	Serve(net.Listener) error
	Shutdown(context.Context) error
}

func (a *App) serve(ctx context.Context, address string, s server) (net.Addr, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	go func() {
		if err := s.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			a.Failed <- fmt.Errorf("serving %s: %w", address, err)
		}
	}()
	a.onClose(func() {
		ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
		defer cancel()
		if err := s.Shutdown(ctx); err != nil {
			a.log.Warn("some requests were cut off", "error", err)
		}
	})
	return listener.Addr(), nil
}
