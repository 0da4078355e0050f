name: omni-publish
description: Publish Markdown to dev.to, Hashnode, WordPress and Ghost, and announce it on seven social platforms, never twice.
author: The omni-publish authors
branding:
  icon: send
  color: purple

# An empty input is unset. A default here would override the config file, so
# only github-token has one.
inputs:
  command:
    description: One of publish, queue, announce, finish, triage, preview, status, doctor, rehearse. By default, announce on a release, triage on a comment, preview on a pull request, and otherwise publish.
  devto-api-key:
    description: A dev.to API key, from https://dev.to/settings/extensions. Pass it from a secret.
  devto-organization:
    description: The id or slug of an organization of yours to publish new articles under.
  devto-url:
    description: The address of dev.to or of another Forem. By default, https://dev.to.
  hashnode-token:
    description: A Hashnode personal access token, from https://hashnode.com/settings/developer. Pass it from a secret.
  hashnode-publication:
    description: The publication's id, host or URL; not needed if you have only one.
  hashnode-url:
    description: The address of Hashnode's GraphQL API. By default, https://gql-beta.hashnode.com.
  bluesky-app-password:
    description: A Bluesky app password, from Settings > Privacy and security > App passwords. Pass it from a secret.
  bluesky-handle:
    description: The account's handle, such as you.bsky.social, or its DID.
  bluesky-url:
    description: The server at which the account signs in. By default, https://bsky.social.
  standard-site:
    description: Keep a standard.site record of each article in the Bluesky account, for richer link cards. True or false.
  mastodon-token:
    description: A Mastodon access token with the scopes profile, read:statuses, write:statuses and (for images) write:media, from Preferences > Development. Pass it from a secret.
  mastodon-url:
    description: The account's server, such as https://mastodon.social.
  mastodon-visibility:
    description: One of public, unlisted, private or direct; by default the account's own setting.
  threads-token:
    description: A long-lived Threads user token with threads_basic and threads_content_publish, from your app's User Token Generator at developers.facebook.com. Pass it from a secret.
  threads-user-id:
    description: The Threads user to post as; by default the token's own.
  threads-url:
    description: The address of the Threads API. By default, https://graph.threads.net.
  wordpress-app-password:
    description: A WordPress application password, from Users > Profile. Pass it from a secret.
  wordpress-url:
    description: The WordPress site's address, such as https://example.com.
  wordpress-user:
    description: The login name of the WordPress user who owns the application password.
  ghost-admin-key:
    description: The Admin API key of a custom integration, from Settings, Integrations in Ghost. Pass it from a secret.
  ghost-url:
    description: The Ghost site's API URL, which is shown beside the key.
  ghost-newsletter:
    description: The name or slug of the Ghost newsletter that each new article is mailed to. Without it no mail is sent.
  linkedin-token:
    description: A LinkedIn access token with the scopes openid, profile and w_member_social, from the developer portal's token generator. Pass it from a secret.
  linkedin-url:
    description: The address of LinkedIn's API. By default, https://api.linkedin.com.
  linkedin-version:
    description: The version of LinkedIn's API, such as 202609; by default that of three months ago.
  discord-webhook:
    description: The address of a Discord webhook, from the channel's settings, under Integrations. Pass it from a secret.
  slack-webhook:
    description: The address of a Slack incoming webhook, from your app's page at api.slack.com/apps. Pass it from a secret.
  telegram-channel:
    description: "The Telegram channel to announce in: its @name, link or id. The bot has to be an administrator there."
  telegram-bot-token:
    description: A Telegram bot's token, from @BotFather, for a channel, alerts and drafts. Pass it from a secret.
  telegram-chat-id:
    description: The chat that the bot writes to.
  telegram-url:
    description: The address of the Telegram Bot API. By default, https://api.telegram.org.
  articles:
    description: Globs for the articles, one a line, or none. Detected by default.
  generator:
    description: The site's generator. Detected by default.
  site-url:
    description: The site's address, or none. Detected where the generator's configuration is data.
  permalink:
    description: The pattern of an article's address, such as /blog/:year/:slug/. By default the site is asked.
  site-check:
    description: Ask the site where each article is, and publish only what is up. True by default, but not in preview and rehearse.
  site-wait:
    description: How long a run waits for the site to be deployed. By default, 3m.
  site-dir:
    description: A folder with the built site, such as public, to read in place of the live one.
  body:
    description: Whether a post's body is made from the file, or from its page on the site. One of source, site. By default, source.
  content-selector:
    description: A CSS selector for the article's element on its page. By default it is found by its words.
  since:
    description: Publish the backlog from this date (2026-01-31) on, or all of it.
  drafts:
    description: Whether a draft is left alone, or kept as a draft on each platform. One of skip, upload. By default, skip.
  remote-edits:
    description: Whether an update that would undo an edit made on the platform is held, or sent. One of hold, overwrite. By default, hold.
  footer:
    description: "End each article with where it first appeared: true, or your own text with {url} and {site}."
  ai-disclosure:
    description: What dev.to is told about AI use, for articles that do not say. One of not_disclosed, no_ai, some_ai, fully_autonomous.
  template:
    description: The wording of announcements, with {title}, {description}, {url} and {hashtags}, and for a release {tag}, {version} and {changes}.
  text:
    description: A free-standing post for the social accounts, or a release's wording. The same text is never sent twice.
  queue-file:
    description: A JSON Lines file of your own posts.
  manual:
    description: Channels to get a ready-to-paste draft for. Any of x, linkedin, reddit, hackernews, medium.
  release:
    description: The tag of a release to announce, on any event.
  release-articles:
    description: The article accounts that publish a release's notes.
  release-include:
    description: The kinds of release event that are announced although they are skipped by default. Any of prerelease, edited, private.
  only:
    description: The accounts that this run sends to. By default, all.
  daily-limit:
    description: New automatic posts per account per day; 0 is no limit. By default, 1.
  backlog-per-day:
    description: Backlog posts per account per day, beside daily-limit; 0 holds them back. By default they share daily-limit.
  timezone:
    description: Where a day begins, and the zone of dates that have none. By default, UTC.
  queue-threshold:
    description: The watchdog issue reports an account with more waiting jobs than this. By default, 5.
  max-delay:
    description: The longest random wait before the queue sends. By default, 5m.
  time-budget:
    description: How long a run may take. By default, 10m.
  retry-delays:
    description: The waits before each retry of a 5xx or network error, or none. By default, 1s,5s,25s.
  request-timeout:
    description: How long one request to a platform may take. By default, 30s.
  settle-time:
    description: How long after a claim's end a post's absence counts as proof. By default, each platform's own.
  fail-on:
    description: "What makes the run fail: a rejected article, any fault, or neither. One of article, any, never. By default, article."
  dry-run:
    description: Say what would be done, and send, record and commit nothing.
  html:
    description: A folder into which a preview writes pages to look at.
  config:
    description: The config file. By default, .github/omni-publish.yml.
  branch:
    description: The only branch that publishes. By default, the default branch.
  write-back:
    description: How URLs are written to the articles. A refused commit becomes a pull request. One of commit, pull-request, off. By default, commit.
  commit-author:
    description: The author of the commit that writes URLs back. By default, github-actions[bot] <41898282+github-actions[bot]@users.noreply.github.com>.
  commit-message:
    description: That commit's message. By default, Record where articles are published.
  state-ref:
    description: Where the ledger lives; a branch works too. By default, refs/omni-publish/state.
  state-key:
    description: 32 random bytes in base64, which seal renewed tokens in the ledger. Pass it from a secret.
  github-token:
    description: The token for the ledger, write-back and the watchdog issue.
    default: ${{ github.token }}

outputs:
  published:
    description: How many posts this run created.
  updated:
    description: How many posts this run changed.
  deferred:
    description: How many jobs this run left for a later one.
  failed:
    description: How many jobs were rejected in this run.
  held:
    description: How many jobs wait for a person's decision.
  queue-depth:
    description: How many jobs are waiting, on all accounts.
  results:
    description: A JSON array of the jobs that this run acted on, or that are held or waiting. Each has job, account, source, result and state, and may have url and detail.

runs:
  using: docker
  image: Dockerfile
  # Finishes the recording if the main step was cancelled or killed.
  post-entrypoint: /omni-publish-post
