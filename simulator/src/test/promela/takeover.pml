/*
 * The protocol of dev.millrace.api.takeover, for one partition and for agents with one channel and one sink each.
 * docs/simulator.md says how to check it, and what it leaves out.
 *
 * Each d_step is one call to the source, the destination or the channel. Any process may stand still between two steps
 * for any time, so an agent that freezes and wakes up needs no code of its own. Sets of events or agents are bit masks.
 *
 * Each of these macros takes one rule out, after which a promise must break:
 *   NO_FENCE     an heir reads a predecessor's record without fencing its writer
 *   NO_LOOK_UP   a new writer trusts the look-ups that the last one made
 *   NO_PREPARE   the channel offers the events of a commit in doubt again
 *   EARLY_DROP   a claim drops its predecessors before the heir has recorded what they delivered
 *   EARLY_CLEAN  an owner calls its handover clean before it has taken over from predecessors that were not
 *   TRUST_OWN    an agent that claims the partition again trusts the look-ups of its earlier epochs
 */
#define AGENTS 3
#define EVENTS 2
#ifndef FAULTS
#define FAULTS 2 /* at most 3, since each may begin an epoch */
#endif
#define EPOCHS 4

#define BIT(n) (1 << (n))
#define ALL_EVENTS (BIT(EVENTS) - 1)
#define LOWEST(set) ((set) & (256 - (set)))
#define FIRST(test) (test(0) -> 0 : (test(1) -> 1 : (test(2) -> 2 : 3)))
#define ANY(test) (test(0) || test(1) || test(2) || test(3))

/* The source: the group's coordinator, and the claim that is stored beside the group's offset. */
byte assignee;           /* the only agent whose commits the coordinator accepts */
bool mustClaim = true;   /* the assignee has not stored its claim yet */
byte epochs;             /* the number of claims so far, of which the latest is stored */
byte passed;             /* the events below the group's offset */
byte predecessors;
bool released;           /* the latest owner has given the partition up cleanly */

/* The destination: the latest writer of each agent, with its log of commit records and at most two hidden files. */
typedef Writer {
    bool leased;         /* it has not been fenced */
    bool sealed;         /* its files were finished after the fence, so nobody comes back to it */
    bool ahead;          /* its last record holds the progress that the channel has prepared */
    byte record;         /* the delivered events, according to that record */
    byte listed;         /* the events in the hidden file that the record lists */
    byte unlisted;       /* the events in the hidden file that no record lists yet */
    byte heirs           /* the agents that have fenced it, and are about to finish its files */
};
Writer writer[AGENTS];
byte published;

/* One epoch of the partition: its events in the owner's channel, and what SharedStream knows of it. */
typedef Stream {
    byte owner = AGENTS;
    byte queued;
    byte taken;          /* the events in the sink's transaction */
    byte predecessors;
    bool clean;
    bool known;          /* the sink has its Ownership, and does not know it to be lost */
    bool verified;
    bool takenOver;
    bool recorded
};
Stream stream[EPOCHS];

mtype = { Closed, Recovering, Open, Fencing, Finishing, Recorded, Committed, Gone };
typedef Agent {
    mtype step = Closed;
    bool joined;
    bool reading;        /* the source believes that it owns the partition, */
    byte epoch;          /* in this epoch, */
    bool announced;      /* and has told the sink so */
    byte unread;
    bool inDoubt;        /* the channel holds a prepared transaction */
    byte delivered;      /* what the gate knows to be delivered */
    byte heirOf;         /* the epoch that the sink is taking over, */
    byte toFence         /* and the predecessors that are left */
};
Agent agent[AGENTS];

#define A agent[a]
#define W writer[a]
#define R stream[A.epoch]

hidden byte i, next;

#define FOR_MY_STREAMS(action) for (i : 0 .. EPOCHS - 1) { if :: stream[i].owner == a -> action :: else fi }; skip

/* A file can be renamed only once, so any number of agents may try to publish it. */
inline publish(which) {
    assert((published & writer[which].listed) == 0); /* Nothing twice. */
    published = published | writer[which].listed;
    writer[which].listed = 0
}

inline finish(which) {
    publish(which);
    writer[which].unlisted = 0;
    writer[which].sealed = true
}

inline forget(which) {
    stream[which].known = false;
    stream[which].verified = false;
    stream[which].takenOver = false;
    stream[which].recorded = false
}

inline commitChannel() {
    FOR_MY_STREAMS(stream[i].taken = 0);
    A.inDoubt = false;
    W.ahead = false
}

inline rollBackChannel() {
    FOR_MY_STREAMS(stream[i].queued = stream[i].queued | stream[i].taken);
    commitChannel()
}

/* SinkRunner, after any failure. The lease outlives the writer. */
inline closeWriter() {
#ifdef NO_PREPARE
    A.inDoubt = false;
#endif
    if
    :: !A.inDoubt -> rollBackChannel()
    :: else
    fi;
    A.step = Closed;
    A.heirOf = 0;
    A.toFence = 0;
    for (i : 0 .. AGENTS - 1) { writer[i].heirs = writer[i].heirs & ~BIT(a) };
    skip
}

#define MAY_COMMIT (A.reading && A.epoch + 1 == epochs && !mustClaim)
#define MAY_RESUME (epochs > 0 && stream[epochs - 1].owner == a && stream[epochs - 1].queued != 0)
#define BACKLOG (A.unread | R.queued | R.taken)
#define DELIVERED_PREFIX (BACKLOG == 0 -> ALL_EVENTS : LOWEST(BACKLOG) - 1)
#ifdef EARLY_DROP
#define MAY_DROP R.takenOver
#else
#define MAY_DROP R.recorded
#endif

/* The Kafka source. It never notices that it has lost the partition, which is the worst case. */
proctype Source(byte a) {
end:
    do
    :: d_step { assignee == a && mustClaim && MAY_RESUME -> /* Go on with the agent's own claim and backlog. */
        A.reading = true;
        A.epoch = epochs - 1;
        A.announced = false;
        mustClaim = false }
    :: d_step { assignee == a && mustClaim && !MAY_RESUME -> /* Store the claim of the next epoch. */
        predecessors = (epochs == 0 -> 0 : predecessors | BIT(stream[epochs - 1].owner));
        A.reading = true;
        A.epoch = epochs;
        A.announced = false;
        A.unread = ALL_EVENTS & ~passed;
        R.owner = a;
        R.predecessors = predecessors;
        R.clean = released;
        released = false;
        mustClaim = false;
        epochs++ }
    :: d_step { A.reading && !A.announced -> /* Call Handover.claimed, and put the events. */
#ifndef TRUST_OWN
        FOR_MY_STREAMS(stream[i].verified = false);
#endif
        A.announced = true;
        R.known = true;
        R.verified = false;
        R.queued = R.queued | A.unread;
        A.unread = 0 }
    :: d_step { MAY_COMMIT && passed != DELIVERED_PREFIX -> passed = DELIVERED_PREFIX }
    :: d_step { MAY_COMMIT && MAY_DROP && predecessors != 0 -> predecessors = 0 }
    od
}

#define IS_QUEUED(e) (stream[e].owner == a && stream[e].queued != 0)
#define IS_TAKEN(e) (stream[e].owner == a && stream[e].taken != 0)
#define AWAITS_TAKEOVER(e) (stream[e].owner == a && stream[e].known && !stream[e].takenOver)
#define IS_TO_FENCE(p) ((A.toFence & BIT(p)) != 0)
#define IS_ABANDONED(p) (p < AGENTS && agent[p % AGENTS].step == Gone && !writer[p % AGENTS].sealed)
#ifdef NO_FENCE
#define MUST_FENCE false
#else
#define MUST_FENCE (!stream[A.heirOf].clean)
#endif
#define HEAD stream[FIRST(IS_QUEUED)]
#define MAY_TAKE (A.step == Open && ANY(IS_QUEUED))
#define IS_COMPLETE (A.reading && R.takenOver)
#define NEEDS_COMMIT (A.step == Open && (ANY(IS_TAKEN) || (IS_COMPLETE && !R.recorded)))

/* The gate skips the events of a lost stream, so nothing of it matters any longer but those in the transaction. */
inline lose(which) {
    stream[which].queued = 0;
    stream[which].predecessors = 0;
    stream[which].clean = false;
    forget(which)
}

/* SinkGate.lookUp reads the stored claim, for all streams that the agent has. */
inline lookUp() {
    for (i : 0 .. EPOCHS - 1) {
        if
        :: stream[i].owner == a && i + 1 < epochs && (stream[i].known || stream[i].queued != 0) -> lose(i)
        :: stream[i].owner == a && i + 1 == epochs && (stream[i].known || stream[i].queued != 0) ->
            stream[i].known = true;
            stream[i].verified = true
        :: else
        fi
    };
    skip
}

/* After the last predecessor, the heir adds its own record to what it has read. */
inline goOnWithTakeover() {
    if
    :: A.toFence != 0 -> A.step = Fencing
    :: else ->
        A.delivered = A.delivered | W.record;
        stream[A.heirOf].takenOver = true;
        A.heirOf = 0;
        A.step = Open
    fi
}

/* SinkRunner with its gate, its committer and the hdfs sink's writer. */
proctype Sink(byte a) {
end:
    do
    /* Sink.open fences the agent's own last writer, ends the doubt, finishes the files and starts a new log. */
    :: d_step { A.step == Closed && A.joined ->
        W.leased = false;
        if
        :: A.inDoubt && W.ahead -> commitChannel(); A.delivered = A.delivered | W.record
        :: else -> rollBackChannel()
        fi;
        A.step = Recovering }
    :: d_step { A.step == Recovering ->
        finish(a);
        W.heirs = 0; /* They know only the names of the last writer's files, which are finished. */
        W.leased = true;
        W.sealed = false;
#ifndef NO_LOOK_UP
        FOR_MY_STREAMS(stream[i].verified = false);
#endif
        A.step = Open }

    /* A takeover, with an empty transaction. Other heirs may be at any step of theirs. */
    :: d_step { A.step == Open && ANY(AWAITS_TAKEOVER) && !ANY(IS_TAKEN) ->
        A.heirOf = FIRST(AWAITS_TAKEOVER);
        A.toFence = stream[A.heirOf].predecessors & ~BIT(a);
        goOnWithTakeover() }
    :: d_step { A.step == Fencing ->
        next = FIRST(IS_TO_FENCE);
        A.toFence = A.toFence & ~BIT(next);
        A.delivered = A.delivered | writer[next].record;
        if
        :: MUST_FENCE ->
            writer[next].leased = false;
            writer[next].heirs = writer[next].heirs | BIT(a);
            A.step = Finishing
        :: else -> goOnWithTakeover()
        fi }
    :: d_step { A.step == Finishing ->
        for (i : 0 .. AGENTS - 1) {
            if
            :: (writer[i].heirs & BIT(a)) != 0 -> finish(i); writer[i].heirs = writer[i].heirs & ~BIT(a)
            :: else
            fi
        };
        goOnWithTakeover() }

    /* A sweep finishes a log that has long been silent, such as that of an agent which was lost after a clean handover. */
    :: d_step { A.step == Open && ANY(IS_ABANDONED) ->
        next = FIRST(IS_ABANDONED);
        writer[next].leased = false;
        finish(next) }

    /* SinkGate.admit, for the oldest event in the channel. */
    :: d_step { MAY_TAKE && !HEAD.verified -> lookUp() }
    :: d_step { MAY_TAKE && HEAD.verified && HEAD.takenOver ->
        next = LOWEST(HEAD.queued);
        HEAD.taken = HEAD.taken | next;
        HEAD.queued = HEAD.queued & ~next;
        next = next & ~A.delivered;
        assert(!W.leased || (W.unlisted & next) == 0); /* Nothing twice. */
        W.unlisted = W.unlisted | next }

    /* A commit. A transaction that is prepared and has no record ends like one that is not prepared, so that is no step. */
    :: d_step { NEEDS_COMMIT && !W.leased -> closeWriter() }
    :: d_step { NEEDS_COMMIT && W.leased ->
        A.inDoubt = true;
        W.record = W.record | A.delivered | W.unlisted;
        W.listed = W.unlisted;
        W.unlisted = 0;
        W.ahead = true;
        A.step = Recorded }
    :: d_step { A.step == Recorded ->
        commitChannel();
        A.delivered = A.delivered | W.record;
        R.recorded = R.recorded || IS_COMPLETE;
        A.step = Committed }
    :: d_step { A.step == Committed -> publish(a); A.step = Open }
    od
}

inline assignTo(b) {
    assignee = b;
    agent[b].joined = true;
    mustClaim = true
}

/* The agents are alike, so they join in their order. */
inline rebalance() {
    if
    :: agent[0].step != Gone -> assignTo(0)
    :: agent[1].step != Gone -> assignTo(1)
    :: agent[2].step != Gone && agent[1].joined -> assignTo(2)
    fi
}

/* The process ends, and with it all that the source and the gate knew. */
inline kill() {
    closeWriter();
    FOR_MY_STREAMS(forget(i));
    A.reading = false;
    A.announced = false;
    A.unread = 0;
    A.epoch = 0;
    A.delivered = 0
}

inline emptyChannel() {
    commitChannel();
    FOR_MY_STREAMS(lose(i))
}

inline leaveGroup() {
    if
    :: assignee == a -> rebalance()
    :: else
    fi
}

#define IS_UP (A.joined && A.step != Gone)
#ifdef EARLY_CLEAN
#define MAY_RELEASE (MAY_COMMIT && A.announced && R.taken == 0)
#else
#define MAY_RELEASE (MAY_COMMIT && A.announced && R.taken == 0 && (R.recorded || R.clean))
#endif

/* Only the zombie itself can remove a hidden file that it has created after its heir looked. */
#define HAS_LATE_FILE (W.sealed && W.unlisted != 0)

byte faults;
#define MAY_FAIL (faults < FAULTS)

/* What the world does to agent a. */
proctype Faults(byte a) {
end:
    do
    :: atomic { MAY_FAIL && assignee == a -> faults++; rebalance() } /* The owner becomes a zombie. */
    :: atomic { MAY_FAIL && MAY_RELEASE -> faults++; /* A clean handover, by a source that had read no further. */
        passed = DELIVERED_PREFIX;
        released = true;
        d_step { lose(A.epoch); A.reading = false };
        rebalance() }
    :: d_step { MAY_FAIL && IS_UP && A.step != Closed -> faults++; closeWriter() } /* A call fails. */
    :: atomic { MAY_FAIL && IS_UP -> faults++; /* A crash, with a file channel. */
        d_step { kill() };
        leaveGroup() }
    :: atomic { MAY_FAIL && IS_UP -> faults++; /* A crash, with a memory channel. */
        d_step { kill(); emptyChannel() };
        leaveGroup() }
    :: atomic { MAY_FAIL && IS_UP && faults < AGENTS - 1 && !HAS_LATE_FILE -> faults++; /* The machine is lost. */
        d_step { kill(); emptyChannel(); A.step = Gone };
        leaveGroup() }
    od
}

init {
    byte a;
    atomic {
        agent[0].joined = true;
        for (a : 0 .. AGENTS - 1) { run Source(a); run Sink(a); run Faults(a) }
    }
    do
    :: d_step { MAY_FAIL -> faults = FAULTS } /* The faults may end early. */
    :: timeout -> break /* No agent has anything left to do. */
    od;
    atomic {
        assert(published == ALL_EVENTS); /* Nothing lost. */
        for (i : 0 .. AGENTS - 1) {
            assert(writer[i].listed == 0 && writer[i].unlisted == 0) /* No file left. */
        }
    }
}
