// Many small matrix-vector products in 4 x 4 blocks, with gathered inputs and scattered results.
// A task sums up to ROWS rows of blocks. SHARERS threads divide its columns among them.
//
// A place packs a run of slots to add up: its first slot, and its length from bit 24 on.

struct Task {
    // The block in the first row and column, and how many blocks a stored row has.
    block: u32,
    stride: u32,
    columns: u32,
    rows: u32,
    // Where in `places` the columns' inputs start, and each row's result and addend.
    inputs: u32,
    results: u32,
}

var<storage> tasks: array<Task>;
var<storage> places: array<u32>;
var<storage> others: array<vec4f>;
var<storage, read_write> slots: array<vec4f>;

var<workgroup> shares: array<array<vec4f, ROWS>, LANES>;

const OTHER = 1u << 23u;

fn slot(index: u32) -> vec4f {
    if READS_OTHERS && index >= OTHER {
        return others[index - OTHER];
    }
    return slots[index];
}

fn run_sum(place: u32) -> vec4f {
    let first = place & 0xffffffu;
    var sum = vec4f();
    for (var index = first; index < first + (place >> 24u); index++) {
        sum += slot(index);
    }
    return sum;
}

fn input(place: u32) -> vec4f {
    if ADDS_RUNS {
        return run_sum(place);
    }
    return slot(place & 0xffffffu);
}

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let thread = list_index(id);
    let task = tasks[min(thread, list_length - 1u) / SHARERS];
    var sums: array<vec4f, ROWS>;
    for (var column = thread % SHARERS; column < task.columns; column += SHARERS) {
        let x = input(places[task.inputs + column]);
        @unroll for (var row = 0u; row < ROWS; row++) {
            let inside = min(row, task.rows - 1u);
            if TRANSPOSED {
                sums[row] += x * table_block(task.block + column * task.stride + inside);
            } else {
                sums[row] += table_block(task.block + inside * task.stride + column) * x;
            }
        }
    }
    if SHARERS > 1u {
        shares[lane] = sums;
        workgroupBarrier();
        for (var next = 1u; next < SHARERS && thread % SHARERS == 0u; next++) {
            @unroll for (var row = 0u; row < ROWS; row++) {
                sums[row] += shares[lane + next][row];
            }
        }
    }
    @unroll for (var row = 0u; row < ROWS; row++) {
        if thread < list_length && thread % SHARERS == 0u && row < task.rows {
            let at = task.results + 2u * row;
            if !TRANSPOSED {
                sums[row] += run_sum(places[at + 1u]);
            }
            slots[places[at]] = sums[row];
        }
    }
}
