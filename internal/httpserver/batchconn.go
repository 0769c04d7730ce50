package httpserver

import (
	"bufio"
	"net"
	"sync"
	"time"
)

const batchBytes = 16 << 10

var batchBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, batchBytes) }}

// batchConn is a socket's connection. It gathers the frames that are written during a batch into one system
// call, where the library would make one for each, and gives every write a deadline.
type batchConn struct {
	net.Conn

	mu      sync.Mutex
	batches int           // begun and not ended
	buffer  *bufio.Writer // nil when empty, so that an idle socket holds none
}

func (c *batchConn) beginBatch() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.batches++
}

// endBatch writes what has gathered, of other batches too.
func (c *batchConn) endBatch() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.batches--
	return c.flush()
}

func (c *batchConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.batches == 0 {
		return deadlineWriter{c.Conn}.Write(p)
	}
	if c.buffer == nil {
		c.buffer = batchBuffers.Get().(*bufio.Writer)
		c.buffer.Reset(deadlineWriter{c.Conn})
	}
	return c.buffer.Write(p)
}

func (c *batchConn) flush() error {
	if c.buffer == nil {
		return nil
	}
	err := c.buffer.Flush()
	c.buffer.Reset(nil)
	batchBuffers.Put(c.buffer)
	c.buffer = nil
	return err
}

// Close sends a close frame that has gathered. It does not wait for a write that is stuck, but ends it.
func (c *batchConn) Close() error {
	if c.mu.TryLock() {
		_ = c.flush()
		c.mu.Unlock()
	}
	return c.Conn.Close()
}

type deadlineWriter struct{ conn net.Conn }

func (w deadlineWriter) Write(p []byte) (int, error) {
	_ = w.conn.SetWriteDeadline(time.Now().Add(streamWriteTimeout))
	return w.conn.Write(p)
}
