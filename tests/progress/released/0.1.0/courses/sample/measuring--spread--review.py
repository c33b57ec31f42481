def spread(x):
    return max(x) - min(x)
