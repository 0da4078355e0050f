<?php
// The test site's settings. What differs from run to run is in the environment.

declare(strict_types=1);

define('DB_NAME', 'wordpress');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:' . getenv('TEST_WORDPRESS_SOCKET'));
define('DB_CHARSET', 'utf8mb4');
$table_prefix = 'wp_';

define('IS_PLAIN_SITE', preg_match('#^/plain\b#', $_SERVER['REQUEST_URI'] ?? '') === 1);
define('WP_HOME', getenv('TEST_WORDPRESS_URL') . (IS_PLAIN_SITE ? '/plain' : ''));
define('WP_SITEURL', WP_HOME);

// Anywhere else, application passwords need https.
define('WP_ENVIRONMENT_TYPE', 'local');
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);

require_once ABSPATH . 'wp-settings.php';
