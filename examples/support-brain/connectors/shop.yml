name: shop
url-env: SHOP_API_URL
auth-type: api-key
parameters:
  - name: api-key
    description: Sent as a bearer token. The model never sees it.
    secret: SHOP_API_KEY
