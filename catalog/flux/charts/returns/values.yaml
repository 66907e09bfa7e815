image: registry.example.com/shop/returns:1.0.0
host: returns.shop.example.com
