package testenv

import "sync"

const keptOutputBytes = 256 << 10

// outputTail keeps the end of what a process has printed.
type outputTail struct {
	mu   sync.Mutex
	data []byte
}

func (o *outputTail) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.data = append(o.data, p...)
	// Trimming only at twice the bound spreads the copy over many writes.
	if len(o.data) > 2*keptOutputBytes {
		o.data = append(o.data[:0], o.data[len(o.data)-keptOutputBytes:]...)
	}
	return len(p), nil
}

func (o *outputTail) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return string(o.data[max(0, len(o.data)-keptOutputBytes):])
}
