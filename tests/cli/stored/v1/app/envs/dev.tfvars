by_id = false
