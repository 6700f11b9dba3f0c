package wire

import (
	"net"
	"strconv"
	"sync"
)

// A Tunnel frame belongs to one forwarded TCP connection. The agent opens it
// by naming a Port. Each Data or EOF is answered by an Ack before the next is
// sent, so one slow connection never blocks the stream.
type Tunnel struct {
	ID    int
	Port  int
	Data  []byte
	EOF   bool
	Ack   bool
	Reset bool
}

// Tunnels carries TCP connections over a Conn. Both ends use it.
type Tunnels struct {
	conn *Conn
	mu   sync.Mutex
	last int
	open map[int]*tunnel
}

type tunnel struct {
	in, acks chan *Tunnel
	gone     chan struct{}
}

// NewTunnels returns a carrier with no connections.
func NewTunnels(conn *Conn) *Tunnels { return &Tunnels{conn: conn, open: map[int]*tunnel{}} }

// Listen carries each connection to a loopback port over to the other end.
func (ts *Tunnels) Listen(port int) error {
	v4, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return err
	}
	go ts.accept(v4, port)
	// Some clients resolve localhost to ::1 alone, and some kernels have no IPv6.
	if v6, err := net.Listen("tcp", net.JoinHostPort("::1", strconv.Itoa(port))); err == nil {
		go ts.accept(v6, port)
	}
	return nil
}

func (ts *Tunnels) accept(l net.Listener, port int) {
	for {
		c, err := l.Accept()
		if err != nil {
			return
		}
		ts.mu.Lock()
		ts.last++
		id := ts.last
		ts.mu.Unlock()
		t := ts.add(id)
		ts.send(Tunnel{ID: id, Port: port})
		go ts.carry(id, t, c)
	}
}

// Handle takes a frame from the other end without blocking. A frame that opens
// a connection is served by dial.
func (ts *Tunnels) Handle(f *Tunnel, dial func(port int) (net.Conn, error)) {
	ts.mu.Lock()
	t := ts.open[f.ID]
	ts.mu.Unlock()
	switch {
	case t == nil && f.Port != 0 && dial != nil:
		t = ts.add(f.ID)
		go func() {
			c, err := dial(f.Port)
			if err != nil {
				ts.reset(f.ID)
				return
			}
			ts.carry(f.ID, t, c)
		}()
	case t == nil:
	case f.Reset:
		ts.drop(f.ID)
	default:
		queue := t.in
		if f.Ack {
			queue = t.acks
		}
		select {
		case queue <- f:
		default: // the other end did not wait for its Ack
			ts.drop(f.ID)
		}
	}
}

// Close ends every connection.
func (ts *Tunnels) Close() {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for _, t := range ts.open {
		close(t.gone)
	}
	clear(ts.open)
}

func (ts *Tunnels) carry(id int, t *tunnel, c net.Conn) {
	var both sync.WaitGroup
	both.Go(func() { ts.deliver(id, t, c) })
	both.Go(func() { ts.collect(id, t, c) })
	go func() {
		both.Wait()
		ts.drop(id)
	}()
	<-t.gone
	_ = c.Close()
}

// deliver writes what the other end sends.
func (ts *Tunnels) deliver(id int, t *tunnel, c net.Conn) {
	for {
		select {
		case <-t.gone:
			return
		case f := <-t.in:
			if _, err := c.Write(f.Data); err != nil {
				ts.reset(id)
				return
			}
			ts.send(Tunnel{ID: id, Ack: true})
			if f.EOF {
				if tcp, ok := c.(*net.TCPConn); ok {
					_ = tcp.CloseWrite()
				}
				return
			}
		}
	}
}

// collect sends what the local end writes.
func (ts *Tunnels) collect(id int, t *tunnel, c net.Conn) {
	buf := make([]byte, 64<<10)
	for {
		n, err := c.Read(buf)
		ts.send(Tunnel{ID: id, Data: buf[:n], EOF: err != nil})
		select {
		case <-t.acks:
		case <-t.gone:
			return
		}
		if err != nil {
			return
		}
	}
}

func (ts *Tunnels) add(id int) *tunnel {
	t := &tunnel{in: make(chan *Tunnel, 1), acks: make(chan *Tunnel, 1), gone: make(chan struct{})}
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.open[id] = t
	return t
}

func (ts *Tunnels) drop(id int) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if t := ts.open[id]; t != nil {
		close(t.gone)
		delete(ts.open, id)
	}
}

func (ts *Tunnels) reset(id int) {
	ts.drop(id)
	ts.send(Tunnel{ID: id, Reset: true})
}

// send drops errors: whoever reads the stream sees that it broke, and calls Close.
func (ts *Tunnels) send(f Tunnel) { _ = ts.conn.Send(Frame{Tunnel: &f}) }
