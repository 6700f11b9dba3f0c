package plugins

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

// The service is repro.Driver, with one unary method for each of Driver's. Each
// takes and returns a google.protobuf.BytesValue that holds JSON, so the types
// above are the whole schema and a driver needs no generated code.
const (
	service    = "repro.Driver"
	pluginName = "driver"
	maxMessage = 256 << 20
	// callTimeout ends a command whose driver hangs. No call runs a program, so none is slow.
	callTimeout = 2 * time.Minute
)

var handshake = plugin.HandshakeConfig{ProtocolVersion: 1, MagicCookieKey: "REPRO_DRIVER_COOKIE", MagicCookieValue: "drive"}

// Serve runs d as a plugin process, until repro stops it or dies.
func Serve(d Driver) {
	if os.Getenv(handshake.MagicCookieKey) != "" {
		// go-plugin has no hook for its parent's death, but that closes this pipe.
		go func() {
			_, _ = io.Copy(io.Discard, os.NewFile(3, "lifeline"))
			os.Exit(0)
		}()
	}
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: handshake, Plugins: plugin.PluginSet{pluginName: &bridge{driver: d}}, Logger: hclog.NewNullLogger(),
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options, grpc.MaxRecvMsgSize(maxMessage))...)
		},
	})
}

// A Client is a Driver in another process.
type Client struct {
	conn     *grpc.ClientConn
	process  *plugin.Client
	cmd      *exec.Cmd
	lifeline *os.File
	name     string
	hung     atomic.Bool // so that only one call waits for it
}

// Start launches a driver's program. The caller must close it.
func Start(argv ...string) (*Client, error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirs.Close() }()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{theirs}, &syscall.SysProcAttr{Setpgid: true}
	c := &Client{name: strings.Join(argv, " "), cmd: cmd, lifeline: ours, process: plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig: handshake, Plugins: plugin.PluginSet{pluginName: &bridge{}}, Cmd: cmd,
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC}, Logger: hclog.NewNullLogger(), StartTimeout: 20 * time.Second,
	})}
	protocol, err := c.process.Client()
	if err != nil {
		c.Close()
		return nil, fmt.Errorf("start the driver %s: %w", c.name, err)
	}
	c.conn = protocol.(*plugin.GRPCClient).Conn
	return c, nil
}

// Close ends the driver's process and its children. go-plugin would wait for ever on one that is frozen or holds its pipes.
func (c *Client) Close() {
	if process := c.cmd.Process; process != nil {
		kill := func() { _ = syscall.Kill(-process.Pid, syscall.SIGKILL) }
		defer kill()
		defer time.AfterFunc(2*time.Second, kill).Stop()
	}
	c.process.Kill()
	_ = c.lifeline.Close()
}

// Describe implements Driver.
func (c *Client) Describe(ctx context.Context) (Info, error) {
	return call[Info](ctx, c, "Describe", struct{}{})
}

// Detect implements Driver.
func (c *Client) Detect(ctx context.Context, q Query) (Detection, error) {
	return call[Detection](ctx, c, "Detect", q)
}

// Next implements Driver.
func (c *Client) Next(ctx context.Context, t Turn) (Step, error) {
	return call[Step](ctx, c, "Next", t)
}

// Launch implements Driver.
func (c *Client) Launch(ctx context.Context, r LaunchRequest) ([]Process, error) {
	return call[[]Process](ctx, c, "Launch", r)
}

// Parse implements Driver.
func (c *Client) Parse(ctx context.Context, o Output) (Report, error) {
	return call[Report](ctx, c, "Parse", o)
}

// A TargetError says that the user's target or arguments make no sense. It is
// the one kind of error that keeps its type across the transport.
type TargetError string

func (e TargetError) Error() string { return string(e) }

// An answer carries a method's outcome as data, since error types do not survive gRPC.
type answer[T any] struct {
	Value T      `json:"value"`
	Error string `json:"error,omitempty"`
	Usage bool   `json:"usage,omitempty"`
}

func call[T any](ctx context.Context, c *Client, method string, request any) (T, error) {
	var a answer[T]
	data, err := json.Marshal(request)
	if err != nil {
		return a.Value, err
	}
	// Given the caller's deadline, gRPC could fail a moment before ctx ends, which would look like the driver's fault.
	limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	var reply wrapperspb.BytesValue
	if c.hung.Load() {
		cancel()
	}
	if err = c.conn.Invoke(limited, "/"+service+"/"+method, wrapperspb.Bytes(data), &reply); err == nil {
		err = json.Unmarshal(reply.GetValue(), &a)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return a.Value, context.Cause(ctx)
	case err != nil && (c.hung.Load() || status.Code(err) == codes.DeadlineExceeded):
		c.hung.Store(true)
		return a.Value, fmt.Errorf("the driver %s gave no answer for %s", c.name, callTimeout)
	case err != nil:
		return a.Value, fmt.Errorf("the driver %s failed in %s: %s", c.name, method, status.Convert(err).Message())
	case a.Usage:
		return a.Value, TargetError(a.Error)
	case a.Error != "":
		return a.Value, errors.New(a.Error)
	}
	return a.Value, nil
}

type bridge struct {
	plugin.NetRPCUnsupportedPlugin
	driver Driver
}

func (*bridge) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return conn, nil
}

func (b *bridge) GRPCServer(_ *plugin.GRPCBroker, server *grpc.Server) error {
	d := b.driver
	server.RegisterService(&grpc.ServiceDesc{ServiceName: service, Methods: []grpc.MethodDesc{
		method("Describe", func(ctx context.Context, _ struct{}) (Info, error) { return d.Describe(ctx) }),
		method("Next", func(ctx context.Context, t Turn) (Step, error) {
			if t.Stage == Declare && t.Subject.Launch == nil {
				SpareMemory()
			}
			return d.Next(ctx, t)
		}),
		method("Detect", d.Detect), method("Launch", d.Launch), method("Parse", d.Parse),
	}}, nil)
	return nil
}

func method[In, Out any](name string, handle func(context.Context, In) (Out, error)) grpc.MethodDesc {
	return grpc.MethodDesc{MethodName: name, Handler: func(_ any, ctx context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
		var message wrapperspb.BytesValue
		var request In
		if err := decode(&message); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(message.GetValue(), &request); err != nil {
			return nil, err
		}
		value, err := handle(ctx, request)
		a := answer[Out]{Value: value}
		if err != nil {
			_, a.Usage = errors.AsType[TargetError](err)
			a.Error = err.Error()
		}
		data, err := json.Marshal(a)
		return wrapperspb.Bytes(data), err
	}}
}
