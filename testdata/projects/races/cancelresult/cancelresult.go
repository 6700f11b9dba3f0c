// Package cancelresult makes a blocking lookup cancellable.
package cancelresult

import "context"

func Lookup(ctx context.Context, resolve func(context.Context, string) string, name string) (string, error) {
	ctx, cancel := context.WithCancel(ctx)
	result := make(chan string, 1)
	go func() { // window
		defer cancel()
		result <- resolve(ctx, name)
	}()
	select { // window
	case address := <-result:
		return address, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
