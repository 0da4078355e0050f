// Package structure has only tests. They keep the shape of the source: a platform
// is named in its own package alone, and what is for maintainers stays out of
// the binary.
package structure
