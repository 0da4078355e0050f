// Package reference has only tests. They keep what describes the settings in
// step with the code: the JSON Schema, docs/configuration.md, action.yml, the
// flags, and every workflow that the project shows or writes.
//
// After changing a setting, rewrite the schema and the page's tables with
//
//	go test ./pkg/internal/dev/reference -update
package reference
