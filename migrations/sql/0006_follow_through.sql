CREATE TABLE schedules (
    tenant_id TEXT NOT NULL REFERENCES tenants (id),
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    text TEXT,
    contact_id TEXT,
    task_id TEXT,
    project_id TEXT,
    message_id TEXT,
    cron TEXT,
    timezone TEXT NOT NULL,
    due_at BIGINT,
    hands_back BOOLEAN NOT NULL,
    origin TEXT NOT NULL,
    own_initiative BOOLEAN NOT NULL,
    times_fired INTEGER NOT NULL,
    unanswered INTEGER NOT NULL,
    last_fired_at BIGINT,
    -- due_at, while it is active and the work above it is not paused.
    wake_at BIGINT,
    version INTEGER NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, contact_id) REFERENCES contacts (tenant_id, id)
);
CREATE INDEX schedules_due ON schedules (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX schedules_by_status ON schedules (tenant_id, status);

-- What has been said to whom about each open task.
CREATE TABLE chases (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    holder_id TEXT,
    due_date DATE,
    announced BOOLEAN NOT NULL,
    waiting BOOLEAN NOT NULL,
    nudged BOOLEAN NOT NULL,
    told_of_hold BOOLEAN NOT NULL,
    unanswered INTEGER NOT NULL,
    direction TEXT,
    raised_on DATE,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, id) REFERENCES tasks (tenant_id, id) ON DELETE CASCADE
);
