package gen

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// These spellings are in users' code and file names, so none may change.
func TestStemsAreSpelledAlike(t *testing.T) {
	const names = `ThingPool NewThingPool ErrThingPoolClosed BenchmarkThingPool thingPoolEntry`
	for s, want := range map[stem]struct{ file, names string }{
		"Conn":      {"conn", "ConnPool NewConnPool ErrConnPoolClosed BenchmarkConnPool connPoolEntry"},
		"conn":      {"conn", "connPool newConnPool errConnPoolClosed Benchmark_connPool connPoolEntry"},
		"HTTPConn":  {"http_conn", "HTTPConnPool NewHTTPConnPool ErrHTTPConnPoolClosed BenchmarkHTTPConnPool httpConnPoolEntry"},
		"DB":        {"db", "DBPool NewDBPool ErrDBPoolClosed BenchmarkDBPool dbPoolEntry"},
		"Something": {"something", "SomethingPool NewSomethingPool ErrSomethingPoolClosed BenchmarkSomethingPool somethingPoolEntry"},
		"_raw":      {"raw", "_rawPool new_rawPool err_rawPoolClosed Benchmark__rawPool _rawPoolEntry"},
		"élan":      {"élan", "élanPool newÉlanPool errÉlanPoolClosed Benchmark_élanPool élanPoolEntry"},
		"连接":        {"连接", "连接Pool new连接Pool err连接PoolClosed Benchmark_连接Pool 连接PoolEntry"},
	} {
		assert.Equal(t, want.file, s.snakeCase())
		assert.Equal(t, want.names, s.rename(names))
	}
}

func TestAnUnexportedStemExportsNoKeyedName(t *testing.T) {
	assert.Equal(t, `keyedConnPool newKeyedConnPool "a\nconnPool"`, stem("conn").rename(`KeyedThingPool NewKeyedThingPool "a\nThingPool"`))
}

func TestFileNamesKeepDigitsWithTheirWord(t *testing.T) {
	for s, want := range map[stem]string{
		"Int64": "int64", "SHA256": "sha256", "S3Client": "s3_client", "HTTP2Conn": "http2_conn", "Base64Encoder": "base64_encoder",
		"myHTTPConn": "my_http_conn", "UserID": "user_id", "raw_conn": "raw_conn", "Raw_Conn": "raw_conn",
	} {
		assert.Equal(t, want, s.snakeCase())
	}
}
