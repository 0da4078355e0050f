// Package sandbox is a world of HTTP stand-ins for every service that
// omni-publish talks to, awkward parts included, behind one layer of faults.
// Tests, the simulation and the rehearse command run the real clients on it.
//
// # Reaching it
//
//	w := sandbox.New(clk)
//	client := &http.Client{Transport: w.Transport()} // in process
//	defer loopback.Serve(w)()                        // or on loopback
//	url, key := w.URL(sandbox.DevTo), fakedevto.Key
//
// In process the world is deterministic, starts no goroutine and waits only on
// its clock. On loopback it only reads its clock, and waits in real time.
//
// # Setting the scene
//
// Each service has a package, a field of World, and a user named DefaultUser
// whose credentials are constants of that package. [World.Platform] adds users,
// revokes and replaces secrets, and seeds and deletes posts in one way for all.
// What is particular to a service or an account is a switch:
//
//	w.DevTo.Set(func(s *fakedevto.Switches) { s.RequireDisclosure = true })
//	w.Hashnode.SetUser(sandbox.DefaultUser, func(a *fakehashnode.Account) { a.NoPro = true })
//
// The defaults are those of the real services, so they need a clock that moves:
// dev.to takes one write a second, and Hashnode's reads are 25 seconds stale.
// NoRateLimits and Staleness turn that off.
//
// # Faults
//
// A [Fault] says what the client sees, and whether the request takes effect:
//
//	sandbox.HTML(502)                    // no effect
//	sandbox.Drop().AfterEffect()         // stored, and the answer lost
//	sandbox.Hang().Late(2 * time.Minute) // stored after the client gave up
//	sandbox.Pass().Then(kill)            // stored, and kill called before the answer
//
// Hand faults out by rule, or decide on each request with [World.Hook]:
//
//	w.Inject(sandbox.Rule{Service: sandbox.DevTo, Match: sandbox.Publishes, Times: 1, Fault: fault})
//
// # Seeing what happened
//
// [World.Posts] is the truth about a platform, [World.Requests] and
// [World.Count] read the request log, and w.GitHub and w.Telegram have views
// of their own.
package sandbox
