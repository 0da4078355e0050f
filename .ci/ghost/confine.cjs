// Loaded ahead of Ghost and of each of its workers, so that it reaches nothing but
// loopback. Unconfined, it would fetch a post's images and send webmentions to its links.

const dns = require('node:dns')
const net = require('node:net')

/** @param {string} host */
const refusal = (host) => Object.assign(new Error(`${host} is not loopback`), { code: 'ENOTFOUND' })

/** @param {string} host */
const isLoopback = (host) => ['localhost', '127.0.0.1', '::1'].includes(host)

const connect = net.Socket.prototype.connect
/** @this {net.Socket} @param {any[]} args */
net.Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat() // Node's own callers pass their arguments as one array.
  const host = (typeof first === 'object' ? first.host : typeof second === 'string' && second) || 'localhost'
  if (isLoopback(host)) return connect.apply(this, args)
  this.connecting = true // Writes wait, and so fail with the refusal.
  setImmediate(() => this.destroy(refusal(host)))
  return this
}

// A look-up would leave the machine too.
for (const api of [dns, dns.Resolver.prototype, dns.promises, dns.promises.Resolver.prototype]) {
  for (const name of ['lookup', 'resolve', 'resolve4', 'resolve6']) {
    const ask = api[name]
    if (!ask) continue
    /** @param {string} host @param {any[]} rest */
    api[name] = function (host, ...rest) {
      if (name === 'lookup' && isLoopback(host)) return ask.call(this, host, ...rest)
      const callback = rest.at(-1)
      return typeof callback === 'function' ? process.nextTick(callback, refusal(host)) : Promise.reject(refusal(host))
    }
  }
}
