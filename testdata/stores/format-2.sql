PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE runs (
		seq    INTEGER PRIMARY KEY,
		id     TEXT NOT NULL UNIQUE,
		record TEXT NOT NULL, -- record.Run
		result TEXT           -- verdict.Result; NULL until the command ends
	);
INSERT INTO runs VALUES(1,'7417','{"id":"7417","command":"sweep","started":"2026-03-01T02:00:00Z","elapsed":0,"invocation":{"targets":null,"where":null,"how":null,"factors":null,"count":0},"commit":"c0301","modified":false,"seed":0,"projects":[{"driver":"","dir":"","tests":null}],"arms":[{"index":0,"project":0,"profile":{"name":"clean","libc":"","timezone":"","locale":"","umask":0,"user":"","network":"","scope":"","order":"","repeat":0},"host":false,"backend":"","check":"","of":0,"observed":{"cpus":0,"cores":0,"memory":0,"libc":"","timezone":"","locale":"","umask":"","user":"","network":"","race":false},"not_varied":null,"unbuilt":null,"absent":null,"planned":0,"errors":0,"slots":0}],"unknown":null,"suggestions":null,"notes":null,"tracked":[{"key":"a","test":"p.A","state":"new","summary":"","first_seen":"2026-03-01T02:00:00Z","first_run":"7417","rate":{"failed":0,"attempts":0},"recipe":"format: 1\n"}],"host_looks":0,"fail_fast":false,"interrupted":false,"error":""}','{"schema":1,"id":"7417","command":"sweep","verdict":"stable","summary":"4 test runs passed in 2 attempts under 1 profile; `repro history TEST` gives each test''s counts","interrupted":false,"target":[],"commit":"c0301","modified":false,"seed":0,"started":"2026-03-01T02:00:00Z","elapsed_ms":0,"arms":[{"profile":"clean","backend":"","driver":"","project":"","planned":0,"attempts":2,"failed":1,"hollow":0,"errors":0,"tests_run":4,"skipped":0,"interval":[0.01257911709342506,0.9874208829065749],"median_ms":0,"queued_ms":0,"slots":0,"machines":{"":2},"observed":{"cpus":0,"cores":0,"memory":0,"libc":"","timezone":"","locale":"","umask":"","user":"","network":"","race":false,"periods":0,"throttled_periods":0}}],"checks":[],"findings":[],"earlier":[{"key":"a","test":"p.A","state":"new","summary":"","first_seen":"2026-03-01T02:00:00Z","first_run":"7417","rate":{"failed":0,"attempts":0}}],"not_varied":["cpus","cores","memory","image","env","race","threads","stall","delay"],"notes":[],"next":"repro history"}');
INSERT INTO runs VALUES(2,'ab8e','{"id":"ab8e","command":"sweep","started":"2026-03-02T02:00:00Z","elapsed":0,"invocation":{"targets":null,"where":null,"how":null,"factors":null,"count":0},"commit":"c0302","modified":false,"seed":0,"projects":[{"driver":"","dir":"","tests":null}],"arms":[{"index":0,"project":0,"profile":{"name":"clean","libc":"","timezone":"","locale":"","umask":0,"user":"","network":"","scope":"","order":"","repeat":0},"host":false,"backend":"","check":"","of":0,"observed":{"cpus":0,"cores":0,"memory":0,"libc":"","timezone":"","locale":"","umask":"","user":"","network":"","race":false},"not_varied":null,"unbuilt":null,"absent":null,"planned":0,"errors":0,"slots":0},{"index":1,"project":0,"profile":{"name":"starved","libc":"","timezone":"","locale":"","umask":0,"user":"","network":"","scope":"","order":"","repeat":0},"host":false,"backend":"","check":"","of":0,"observed":{"cpus":0,"cores":0,"memory":0,"libc":"","timezone":"","locale":"","umask":"","user":"","network":"","race":false},"not_varied":null,"unbuilt":null,"absent":null,"planned":0,"errors":0,"slots":0}],"unknown":null,"suggestions":null,"notes":null,"tracked":[{"key":"a","test":"p.A","state":"known","summary":"","first_seen":"2026-03-02T02:00:00Z","first_run":"ab8e","rate":{"failed":0,"attempts":0},"recipe":"format: 1\n"}],"host_looks":0,"fail_fast":false,"interrupted":false,"error":""}','{"schema":1,"id":"ab8e","command":"sweep","verdict":"stable","summary":"2 test runs passed in 2 attempts under 2 profiles; `repro history TEST` gives each test''s counts","interrupted":false,"target":[],"commit":"c0302","modified":false,"seed":0,"started":"2026-03-02T02:00:00Z","elapsed_ms":0,"arms":[{"profile":"clean","backend":"","driver":"","project":"","planned":0,"attempts":1,"failed":0,"hollow":0,"errors":0,"tests_run":1,"skipped":0,"interval":[0,0.975],"median_ms":0,"queued_ms":0,"slots":0,"machines":{"":1},"observed":{"cpus":0,"cores":0,"memory":0,"libc":"","timezone":"","locale":"","umask":"","user":"","network":"","race":false,"periods":0,"throttled_periods":0}},{"profile":"starved","backend":"","driver":"","project":"","planned":0,"attempts":1,"failed":1,"hollow":0,"errors":0,"tests_run":1,"skipped":0,"interval":[0.025000000000000022,1],"median_ms":0,"queued_ms":0,"slots":0,"machines":{"":1},"observed":{"cpus":0,"cores":0,"memory":0,"libc":"","timezone":"","locale":"","umask":"","user":"","network":"","race":false,"periods":0,"throttled_periods":0}}],"checks":[],"findings":[],"earlier":[{"key":"a","test":"p.A","state":"known","summary":"","first_seen":"2026-03-02T02:00:00Z","first_run":"ab8e","rate":{"failed":0,"attempts":0}}],"not_varied":["cpus","cores","memory","image","env","race","threads","stall","delay"],"notes":[],"next":"repro history"}');
INSERT INTO runs VALUES(3,'d727','{"id":"d727","command":"run","started":"2026-03-03T02:00:00Z","elapsed":0,"invocation":{"targets":null,"where":null,"how":null,"factors":null,"count":0},"commit":"c0303","modified":false,"seed":0,"projects":[{"driver":"","dir":"","tests":null}],"arms":[{"index":0,"project":0,"profile":{"name":"clean","libc":"","timezone":"","locale":"","umask":0,"user":"","network":"","scope":"","order":"","repeat":0},"host":false,"backend":"","check":"","of":0,"observed":{"cpus":0,"cores":0,"memory":0,"libc":"","timezone":"","locale":"","umask":"","user":"","network":"","race":false},"not_varied":null,"unbuilt":null,"absent":null,"planned":0,"errors":0,"slots":0}],"unknown":null,"suggestions":null,"notes":null,"host_looks":0,"fail_fast":false,"interrupted":false,"error":""}',NULL);
CREATE TABLE attempts (
		run    INTEGER NOT NULL REFERENCES runs,
		number INTEGER NOT NULL,
		record TEXT NOT NULL, -- record.Attempt
		log    BLOB,
		PRIMARY KEY (run, number)
	);
INSERT INTO attempts VALUES(1,1,'{"number":1,"arm":0,"seed":0,"machine":"","packed":false,"wall":0,"cpu":0,"queued":0,"max_rss":0,"periods":0,"throttled":0,"units":["p"],"cases":[{"test":"p.A","status":"fail","kind":"assertion","unit":"p","signature":"a"},{"test":"p.B","status":"pass","unit":"p"}]}',X'21412042');
INSERT INTO attempts VALUES(1,2,'{"number":2,"arm":0,"seed":0,"machine":"","packed":false,"wall":0,"cpu":0,"queued":0,"max_rss":0,"periods":0,"throttled":0,"units":["p"],"cases":[{"test":"p.A","status":"pass","unit":"p"},{"test":"p.B","status":"pass","unit":"p"}]}',X'412042');
INSERT INTO attempts VALUES(2,1,'{"number":1,"arm":0,"seed":0,"machine":"","packed":false,"wall":0,"cpu":0,"queued":0,"max_rss":0,"periods":0,"throttled":0,"units":["p"],"cases":[{"test":"p.A","status":"pass","unit":"p"}]}',X'41');
INSERT INTO attempts VALUES(2,2,'{"number":2,"arm":1,"seed":0,"machine":"","packed":false,"wall":0,"cpu":0,"queued":0,"max_rss":0,"periods":0,"throttled":0,"units":["p"],"cases":[{"test":"p.A","status":"fail","kind":"assertion","unit":"p","signature":"a"}]}',X'2141');
INSERT INTO attempts VALUES(3,1,'{"number":1,"arm":0,"seed":0,"machine":"","packed":false,"wall":0,"cpu":0,"queued":0,"max_rss":0,"periods":0,"throttled":0,"units":["p"],"cases":[{"test":"p.A","status":"fail","kind":"assertion","unit":"p","signature":"a"}]}',X'2141');
CREATE TABLE summaries (
		run      INTEGER PRIMARY KEY REFERENCES runs,
		command  TEXT NOT NULL,
		started  INTEGER NOT NULL,
		identity TEXT NOT NULL, -- the same in every copy of the run
		knew     INTEGER,       -- the start of the latest run of its command that had ended when it began
		profiles TEXT           -- []sample; NULL until it is counted
	);
INSERT INTO summaries VALUES(1,'sweep',1772330400000,'2026-03-01T02:00:00Z 0 sweep',NULL,'[{"profile":"clean","most":2}]');
INSERT INTO summaries VALUES(2,'sweep',1772416800000,'2026-03-02T02:00:00Z 0 sweep',1772330400000,'[{"profile":"clean","most":1},{"profile":"starved","most":1}]');
INSERT INTO summaries VALUES(3,'run',1772503200000,'2026-03-03T02:00:00Z 0 run',NULL,NULL);
CREATE TABLE tests (
		id           INTEGER PRIMARY KEY,
		name         TEXT NOT NULL UNIQUE,
		kind         INTEGER NOT NULL,
		first_failed INTEGER,
		last_failed  INTEGER
	);
INSERT INTO tests VALUES(1,'p',2,NULL,NULL);
INSERT INTO tests VALUES(2,'p.A',0,1772330400000,1772416800000);
INSERT INTO tests VALUES(3,'p.B',0,NULL,NULL);
CREATE TABLE counts (
		test     INTEGER NOT NULL REFERENCES tests,
		run      INTEGER NOT NULL REFERENCES runs,
		attempts INTEGER NOT NULL,
		cells    TEXT NOT NULL, -- []cell
		PRIMARY KEY (test, run)
	) WITHOUT ROWID;
INSERT INTO counts VALUES(1,1,2,'[[0,2,0]]');
INSERT INTO counts VALUES(1,2,2,'[[0,1,0],[1,1,0]]');
INSERT INTO counts VALUES(2,1,2,'[[0,2,1]]');
INSERT INTO counts VALUES(2,2,2,'[[0,1,0],[1,1,1]]');
INSERT INTO counts VALUES(3,1,2,'[[0,2,0]]');
CREATE TABLE tracked (
		run        INTEGER NOT NULL REFERENCES runs,
		key        TEXT NOT NULL,
		test       INTEGER NOT NULL REFERENCES tests,
		open       INTEGER NOT NULL,
		first_seen INTEGER NOT NULL,
		record     TEXT NOT NULL, -- record.Tracked
		PRIMARY KEY (run, key)
	);
INSERT INTO tracked VALUES(1,'a',2,1,1772330400000,'{"key":"a","test":"p.A","state":"new","summary":"","first_seen":"2026-03-01T02:00:00Z","first_run":"7417","rate":{"failed":0,"attempts":0},"recipe":"format: 1\n"}');
INSERT INTO tracked VALUES(2,'a',2,1,1772416800000,'{"key":"a","test":"p.A","state":"known","summary":"","first_seen":"2026-03-02T02:00:00Z","first_run":"ab8e","rate":{"failed":0,"attempts":0},"recipe":"format: 1\n"}');
CREATE INDEX summaries_by_start ON summaries (started);
CREATE VIEW headings AS SELECT
		seq AS run, record ->> 'command' AS command,
		CAST(round(1000 * unixepoch(record ->> 'started', 'subsec')) AS INTEGER) AS started,
		(record ->> 'started') || ' ' || (record ->> 'seed') || ' ' || (record ->> 'command') AS identity
		FROM runs;
CREATE TRIGGER summarise AFTER INSERT ON runs BEGIN
		INSERT INTO summaries SELECT *, (
			SELECT started FROM summaries WHERE command = headings.command AND profiles IS NOT NULL ORDER BY started DESC LIMIT 1
		), NULL FROM headings WHERE run = new.seq;
	END;
CREATE INDEX tracked_by_test ON tracked (test, key, run, open, first_seen);
COMMIT;
PRAGMA user_version = 2;
