package standin

import "encoding/json"

// Optional is a JSON field whose absence differs from null.
type Optional[T any] struct {
	Given bool
	Value T
}

// UnmarshalJSON implements json.Unmarshaler.
func (o *Optional[T]) UnmarshalJSON(data []byte) error {
	o.Given = true
	return json.Unmarshal(data, &o.Value)
}

// Apply stores the value, if one was given; null stores the zero value.
func (o Optional[T]) Apply(to *T) {
	if o.Given {
		*to = o.Value
	}
}

// Nullable turns the zero value into JSON's null.
func Nullable[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}
