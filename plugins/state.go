package plugins

import (
	"encoding/json"
	"slices"
)

// Pack encodes a driver's own value for one of the contract's opaque fields.
// It panics on a type that JSON cannot hold.
func Pack(value any) json.RawMessage {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

// Unpack reverses Pack. An absent field gives the zero value.
func Unpack[T any](data json.RawMessage) (value T, err error) {
	if len(data) > 0 {
		err = json.Unmarshal(data, &value)
	}
	return value, err
}

// Set returns the distinct values of lists, in order.
func Set(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
