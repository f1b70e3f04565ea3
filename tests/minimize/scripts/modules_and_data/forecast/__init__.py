"""Daily demand forecasts."""
