CREATE TABLE approvals (
    tenant_id TEXT NOT NULL REFERENCES tenants (id),
    id TEXT NOT NULL,
    code TEXT NOT NULL,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    title TEXT NOT NULL,
    calls TEXT NOT NULL,
    records TEXT NOT NULL,
    requester TEXT NOT NULL,
    run_id TEXT,
    task_id TEXT,
    cause TEXT,
    gathering BOOLEAN NOT NULL,
    passed_to TEXT,
    edited BOOLEAN NOT NULL,
    note TEXT,
    decided_by TEXT,
    decided_at BIGINT,
    times_told INTEGER NOT NULL,
    told_at BIGINT,
    expires_at BIGINT,
    -- When it next needs a worker: to tell, remind, expire or carry out.
    due_at BIGINT,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);
CREATE UNIQUE INDEX approvals_by_code ON approvals (tenant_id, code);
CREATE UNIQUE INDEX approvals_by_cause ON approvals (tenant_id, cause) WHERE cause IS NOT NULL;
CREATE INDEX approvals_by_status ON approvals (tenant_id, status);
CREATE INDEX approvals_due ON approvals (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE standing_approvals (
    tenant_id TEXT NOT NULL REFERENCES tenants (id),
    id TEXT NOT NULL,
    tool TEXT NOT NULL,
    contact_ids TEXT NOT NULL,
    domains TEXT NOT NULL,
    channel TEXT,
    max_amount DOUBLE PRECISION,
    max_uses INTEGER,
    per TEXT,
    applies_to_marked_runs BOOLEAN NOT NULL,
    expires_at BIGINT,
    revoked_at BIGINT,
    uses INTEGER NOT NULL,
    period_start DATE,
    uses_in_period INTEGER NOT NULL,
    version INTEGER NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id)
);
