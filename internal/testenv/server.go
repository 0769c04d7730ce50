package testenv

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	buildTimeout = 15 * time.Minute
	listenPrefix = "HONGBAO_LISTEN="
)

// BuildServer compiles the server into dir and returns the binary's path. It has the race detector
// if the caller has. The working directory must be inside the module.
func BuildServer(dir string) (string, error) {
	return Build(dir, "hongbao")
}

// Build is BuildServer for any main package of the module.
func Build(dir, mainPackage string) (string, error) {
	binary, err := filepath.Abs(filepath.Join(dir, path.Base(mainPackage)))
	if err != nil {
		return "", err
	}
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	ctx, cancel := context.WithTimeout(context.Background(), buildTimeout)
	defer cancel()
	race := fmt.Sprint("-race=", RaceDetector())
	if output, err := exec.CommandContext(ctx, "go", "build", race, "-o", binary, mainPackage).CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s: %w\n%s", mainPackage, err, output)
	}
	return binary, nil
}

// RaceDetector reports whether the caller was built with it.
func RaceDetector() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// Command prepares a run of binary that sees the "KEY=value" settings in env, and none of
// Hongbao's settings from this process's environment.
func Command(ctx context.Context, binary string, env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), isServerSetting), env...)
	cmd.SysProcAttr = signalOnParentDeath(syscall.SIGKILL)
	return cmd
}

func isServerSetting(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return strings.HasPrefix(name, "HONGBAO_") || name == "DATABASE_URL" || name == "REDIS_URL"
}

// Server is a running Hongbao process.
type Server struct {
	process
	binary string
	args   []string
	dir    string
	addr   string
	env    []string
}

// StartServer runs binary with the "KEY=value" settings in env and waits until it is ready. It runs
// in a temporary directory, so the default data directory is private and survives a restart.
func StartServer(binary string, env ...string) (*Server, error) {
	return StartServerWithArgs(binary, nil, env...)
}

// StartServerWithArgs is StartServer with a command line.
func StartServerWithArgs(binary string, args []string, env ...string) (*Server, error) {
	s := &Server{args: args}
	for _, variable := range env {
		if addr, found := strings.CutPrefix(variable, listenPrefix); found {
			s.addr = addr
		}
	}
	var err error
	if s.addr == "" {
		if s.addr, err = FreeAddr(); err != nil {
			return nil, err
		}
	}
	s.env = append(slices.Clone(env), listenPrefix+s.addr)
	if s.binary, err = filepath.Abs(binary); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp("", "hongbao-server-"); err != nil {
		return nil, err
	}
	if err := s.Start(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// URL returns the server's base URL, without a trailing slash.
func (s *Server) URL() string { return "http://" + s.addr }

// Start starts the server again on the same address and settings.
func (s *Server) Start() error {
	cmd := Command(context.Background(), s.binary, s.env, s.args...)
	cmd.Dir = s.dir
	return s.start(cmd, s.checkReady)
}

// Kill stops the server as kill -9 does.
func (s *Server) Kill() { _ = s.stop(os.Kill) }

// Terminate sends SIGTERM, waits for the server to exit and returns its exit status.
func (s *Server) Terminate() error { return s.stop(syscall.SIGTERM) }

// Pause freezes the server with SIGSTOP.
func (s *Server) Pause() error { return pause(s.current.Load().child) }

// Resume lets a paused server go on.
func (s *Server) Resume() error { return resume(s.current.Load().child) }

// Close kills the server and removes its working directory.
func (s *Server) Close() {
	s.Kill()
	_ = os.RemoveAll(s.dir)
}

func (s *Server) checkReady(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL()+"/readyz", http.NoBody)
	if err != nil {
		return err
	}
	request.Close = true // an idle connection would show up in the callers' leak checks
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("/readyz answered %s", response.Status)
	}
	return nil
}
