// Starts Ghost and a stand-in for Mailgun on loopback, runs a command, and exits with
// its status. The arguments are Ghost's folder, a scratch folder, and the command.
// The site has no posts and one subscriber. The command's environment gains:
//
//   TEST_GHOST_URL         the site
//   TEST_GHOST_ADMIN_KEY   an integration's Admin API key
//   TEST_GHOST_NEWSLETTER  a newsletter's slug
//   TEST_GHOST_MAILS       an address that lists the subject of each mail so far, as JSON

import { spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { cpSync, openSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'

const loopback = '127.0.0.1'
const [installed, scratch, command, ...args] = process.argv.slice(2)

/**
 * @param {import('node:http').Server} server
 * @returns {Promise<number>} its port
 */
async function listen(server) {
  await once(server.listen(0, loopback), 'listening')
  return /** @type {import('node:net').AddressInfo} */ (server.address()).port
}

/** @returns {Promise<number>} */
async function freePort() {
  const server = createServer()
  const port = await listen(server)
  await once(server.close(), 'close')
  return port
}

/** @returns {Promise<string>} the stand-in's address */
async function startMailgun() {
  /** @type {string[]} */
  const subjects = []
  const server = createServer(async (request, response) => {
    response.setHeader('Content-Type', 'application/json')
    if (request.method !== 'POST' || !request.url?.endsWith('/messages')) {
      return response.end(JSON.stringify(subjects))
    }
    const headers = { 'Content-Type': request.headers['content-type'] ?? '' }
    const form = await new Response(await buffer(request), { headers }).formData()
    subjects.push(String(form.get('subject')))
    response.end(JSON.stringify({ id: `<${subjects.length}@example.test>` }))
  })
  return `http://${loopback}:${await listen(server)}`
}

/**
 * @param {string} mailgun
 * @returns {Promise<string>} the site's address, once it answers
 */
async function startGhost(mailgun) {
  const port = await freePort()
  const url = `http://${loopback}:${port}`
  const contentPath = join(scratch, 'content')
  cpSync(join(installed, 'content'), contentPath, { recursive: true })
  const env = {
    NODE_ENV: 'local', // Under this name, Ghost does not check for updates.
    url,
    server__host: loopback,
    server__port: String(port),
    database__client: 'better-sqlite3',
    database__connection__filename: join(scratch, 'ghost.db'),
    paths__contentPath: contentPath,
    logging__level: 'error',
    privacy__useTinfoil: 'true',
    mail__transport: 'stub',
    security__staffDeviceVerification: 'false',
    emailAnalytics__enabled: 'false',
    machinePayments__x402__enabled: 'false',
    bulkEmail__mailgun__apiKey: 'none',
    bulkEmail__mailgun__domain: 'example.test',
    bulkEmail__mailgun__baseUrl: mailgun,
  }
  const log = join(scratch, 'ghost.log')
  const output = openSync(log, 'a')
  const confined = ['--require', join(import.meta.dirname, 'confine.cjs')]
  const ghost = spawn(process.execPath, [...confined, 'index.js'], { cwd: installed, env, stdio: ['ignore', output, output] })
  process.on('exit', () => ghost.kill('SIGKILL'))
  for (const end = Date.now() + 300_000; Date.now() < end && ghost.exitCode === null; await sleep(250)) {
    if ((await fetch(`${url}/ghost/api/admin/site/`).catch(() => null))?.ok) return url
  }
  throw new Error(`Ghost did not start:\n${readFileSync(log)}`)
}

/**
 * Does what a site's owner would on the first day.
 * @param {string} url
 * @returns {Promise<{key: string, newsletter: string}>}
 */
async function setUp(url) {
  let cookie = ''
  /** @type {(method: string, path: string, body?: object) => Promise<any>} */
  const call = async (method, path, body) => {
    const headers = { 'Content-Type': 'application/json', Origin: url, Cookie: cookie }
    const response = await fetch(`${url}/ghost/api/admin/${path}`, { method, headers, body: JSON.stringify(body) })
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`)
    cookie ||= response.headers.getSetCookie()[0]?.split(';')[0] ?? ''
    return response.json().catch(() => null)
  }
  const email = 'writer@example.test'
  const password = randomBytes(16).toString('hex')
  await call('POST', 'authentication/setup/', { setup: [{ name: 'Writer', email, password, blogTitle: 'A blog' }] })
  await call('POST', 'session/', { username: email, password })
  await call('PUT', 'settings/', { settings: [{ key: 'cover_image', value: null }] })
  for (const { id } of (await call('GET', 'posts/')).posts) await call('DELETE', `posts/${id}/`)
  await call('POST', 'members/', { members: [{ email: 'reader@example.test' }] })
  const { integrations } = await call('POST', 'integrations/?include=api_keys', { integrations: [{ name: 'omni-publish' }] })
  const { newsletters } = await call('GET', 'newsletters/')
  const key = integrations[0].api_keys.find((/** @type {{type: string}} */ k) => k.type === 'admin').secret
  return { key, newsletter: newsletters[0].slug }
}

/** @type {import('node:child_process').ChildProcess | undefined} */
let child
for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM'])) {
  process.on(signal, () => child?.kill(signal) ?? process.exit(1))
}

const mailgun = await startMailgun()
const url = await startGhost(mailgun)
const { key, newsletter } = await setUp(url)
child = spawn(command, args, {
  stdio: 'inherit',
  env: { ...process.env, TEST_GHOST_URL: url, TEST_GHOST_ADMIN_KEY: key, TEST_GHOST_NEWSLETTER: newsletter, TEST_GHOST_MAILS: mailgun },
})
const [status] = await once(child, 'exit')
process.exit(status ?? 1)
