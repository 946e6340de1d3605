package workflow

import "context"

// opened holds, by a source's name, what opening it gave. So a source that is down is waited for once, and not by each check.
type opened[T any] map[string]opening[T]

type opening[T any] struct {
	db  *T
	err error
}

// get keeps no fault that is only the end of the caller's time.
func (o opened[T]) get(ctx context.Context, name string, open func() (*T, error)) (*T, error) {
	found, tried := o[name]
	if !tried {
		if found.db, found.err = open(); found.err == nil || ctx.Err() == nil {
			o[name] = found
		}
	}
	return found.db, found.err
}
