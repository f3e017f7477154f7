"""The kinds of statistic that metrics are made of. Each is a `Statistic`, and knows no metric by name."""
