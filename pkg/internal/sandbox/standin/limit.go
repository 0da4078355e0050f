package standin

import "time"

// A Limit allows so many events in each period, counted from the epoch.
type Limit struct {
	Most int
	Per  time.Duration
}

type bucket struct {
	limit Limit
	key   string
}

type tally struct {
	period time.Time
	used   int
}

// Take counts cost events under key. It returns what is left of the limit, which
// is negative once it has been passed, and the wait for the next period. It needs the lock.
func (c *Core[S, A]) Take(limit Limit, key string, cost int) (left int, wait time.Duration) {
	period := c.Now.Truncate(limit.Per)
	t := c.tallies[bucket{limit, key}]
	if !t.period.Equal(period) {
		t = tally{period: period}
	}
	t.used += cost
	c.tallies[bucket{limit, key}] = t
	return limit.Most - t.used, period.Add(limit.Per).Sub(c.Now)
}

// Exceeds takes from each limit in turn. It returns the first that has run out
// and the wait for it, which is zero if none has. It needs the lock.
func (c *Core[S, A]) Exceeds(key string, cost int, limits ...Limit) (Limit, time.Duration) {
	for _, limit := range limits {
		if left, wait := c.Take(limit, key, cost); left < 0 {
			return limit, wait
		}
	}
	return Limit{}, 0
}
