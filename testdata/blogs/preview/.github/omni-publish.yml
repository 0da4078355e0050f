daily-limit: 0
