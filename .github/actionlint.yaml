paths:
  .github/workflows/ci.yml:
    ignore:
      # The post step's program is in the image, and actionlint looks for it in the checkout.
      - 'file "/omni-publish-post" does not exist'
