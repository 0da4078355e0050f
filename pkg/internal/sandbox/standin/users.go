package standin

import (
	"fmt"
	"time"
)

// DefaultUser is the name of the user that every service starts with.
const DefaultUser = "writer"

// A User has an account on a service.
type User[A any] struct {
	ID      int // 1 for the first user
	Name    string
	Account A

	issued int
	secret string
}

// A Credential is a key, token or password.
type Credential[A any] struct {
	User    *User[A]
	Secret  string
	Issued  time.Time
	Revoked bool
	Expired bool
}

// Live reports whether there is such a credential and it still works.
func (c *Credential[A]) Live() bool { return c != nil && !c.Revoked && !c.Expired }

// AddUser opens an account and returns its secret.
func (c *Core[S, A]) AddUser(name string) string {
	defer c.Enter()()
	return c.NewUser(name).Secret
}

// NewUser opens an account and returns its first credential. It needs the lock.
func (c *Core[S, A]) NewUser(name string) *Credential[A] {
	user := &User[A]{ID: len(c.Users) + 1, Name: name}
	c.Users = append(c.Users, user)
	return c.Issue(user)
}

// SetUser changes one user's switches.
func (c *Core[S, A]) SetUser(name string, change func(*A)) {
	defer c.Enter()()
	change(&c.User(name).Account)
}

// Secret returns the secret most recently issued to the user.
func (c *Core[S, A]) Secret(name string) string {
	defer c.Enter()()
	return c.User(name).secret
}

// Revoke withdraws every secret of the user.
func (c *Core[S, A]) Revoke(name string) {
	c.EachCredential(name, func(cred *Credential[A]) { cred.Revoked = true })
}

// Expire ends the life of every secret of the user.
func (c *Core[S, A]) Expire(name string) {
	c.EachCredential(name, func(cred *Credential[A]) { cred.Expired = true })
}

// Replace revokes the user's secrets and returns a new one.
func (c *Core[S, A]) Replace(name string) string {
	c.Revoke(name)
	defer c.Enter()()
	return c.Issue(c.User(name)).Secret
}

// EachCredential changes every credential of the user.
func (c *Core[S, A]) EachCredential(name string, change func(*Credential[A])) {
	defer c.Enter()()
	user := c.User(name)
	for _, cred := range c.credentials {
		if cred.User == user {
			change(cred)
		}
	}
}

// Issue gives the user one more credential. It needs the lock.
func (c *Core[S, A]) Issue(user *User[A]) *Credential[A] {
	user.issued++
	user.secret = c.behaviour.Secret(user.ID, user.issued)
	cred := &Credential[A]{User: user, Secret: user.secret, Issued: c.Now}
	c.credentials = append(c.credentials, cred)
	return cred
}

// Credential looks a secret up; nil if it was never issued. It needs the lock.
func (c *Core[S, A]) Credential(secret string) *Credential[A] {
	return Find(c.credentials, func(cred *Credential[A]) bool { return cred.Secret == secret })
}

// Holder returns the user whose secret this is, or nil unless it works. It needs the lock.
func (c *Core[S, A]) Holder(secret string) *User[A] {
	if cred := c.Credential(secret); cred.Live() {
		return cred.User
	}
	return nil
}

// User returns the named user, or the default one for an empty name, and
// panics if the test never added it. It needs the lock.
func (c *Core[S, A]) User(name string) *User[A] {
	if name == "" {
		return c.Users[0]
	}
	user := Find(c.Users, func(u *User[A]) bool { return u.Name == name })
	if user == nil {
		panic(fmt.Sprintf("sandbox: %s has no user %q", c.Base, name))
	}
	return user
}
