"""What replies and notifications share: channels, addresses and attempts at delivery."""
