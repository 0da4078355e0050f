<?php
// Installs the site in the folder given, and prints the application passwords of "admin" and "author".

declare(strict_types=1);

define('WP_INSTALLING', true);
require $argv[1] . '/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

function application_password(int $user): string
{
    return WP_Application_Passwords::create_new_application_password($user, ['name' => 'tests'])[0];
}

$admin = wp_install('Test site', 'admin', 'admin@example.com', false, '', wp_generate_password())['user_id'];
$author = wp_insert_user(['user_login' => 'author', 'user_pass' => wp_generate_password(), 'role' => 'author']);
wp_delete_post(1, true); // The sample post.
$wp_rewrite->set_permalink_structure('/%postname%/');
delete_option('rewrite_rules'); // The first request makes them again.

echo application_password($admin), ' ', application_password($author), "\n";
