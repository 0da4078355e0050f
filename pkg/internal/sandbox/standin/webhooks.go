package standin

// Webhooks is a Host whose credentials are paths. The secret that a user is given is the whole address.
type Webhooks[S, A, R any] struct{ Host[S, A, R] }

// AddUser opens a channel and returns its webhook.
func (w *Webhooks[S, A, R]) AddUser(name string) string { return w.address(w.Host.AddUser(name)) }

// Secret returns the channel's latest webhook.
func (w *Webhooks[S, A, R]) Secret(name string) string { return w.address(w.Host.Secret(name)) }

// Replace deletes the channel's webhooks and returns a new one.
func (w *Webhooks[S, A, R]) Replace(name string) string { return w.address(w.Host.Replace(name)) }

// Fields is empty: a webhook needs no other setting.
func (w *Webhooks[S, A, R]) Fields(string) map[string]string { return map[string]string{} }

func (w *Webhooks[S, A, R]) address(path string) string {
	defer w.Enter()()
	return w.Base + path
}
