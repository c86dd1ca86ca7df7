maxActive: 50
maxIdle: -1
whenExhausted: fail
maxWait: -1 # no limit
testWhileIdle: yes
timeBetweenEvictionRuns: 30s
minEvictableIdleTime: 1h
leakAfter:
