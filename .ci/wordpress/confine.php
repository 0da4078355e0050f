<?php
// A plugin that is always on: the site makes no request, sends no mail, and its pages load nothing from elsewhere.

declare(strict_types=1);

add_filter('pre_http_request', fn (): WP_Error => new WP_Error('confined', 'The test site makes no requests.'));
add_filter('pre_wp_mail', '__return_false');
add_filter('pre_option_show_avatars', '__return_zero');
remove_action('wp_head', 'print_emoji_detection_script', 7);

if (IS_PLAIN_SITE) {
    add_filter('pre_option_permalink_structure', '__return_empty_string');
    add_filter('pre_option_rewrite_rules', '__return_empty_array');
}
