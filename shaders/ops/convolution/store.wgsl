// A convolution's result, as it is.

var<storage, read_write> output: array<vec4f>;

fn finish(position: u32, channel: u32, value: vec4f) {
    output[position * RESULTS + channel] = value;
}
