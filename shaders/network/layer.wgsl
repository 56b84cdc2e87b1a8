// The end of a layer's forward product: adds the bias and applies the activation.

var<storage, read_write> outputs: array<mat4x4f>;
var<storage, read_write> slopes: array<mat4x4f>;

fn emit(i: u32, j: u32, split: u32, block: mat4x4f) {
    let bias = biases(j);
    var output: mat4x4f;
    var slope: mat4x4f;
    @unroll for (var c = 0u; c < 4u; c++) {
        let sum = block[c] + bias[c];
        if SINE_FREQUENCY > 0.0 {
            let wave = sin_cos(SINE_FREQUENCY * sum);
            output[c] = wave.sin;
            slope[c] = SINE_FREQUENCY * wave.cos;
        } else {
            output[c] = max(sum, vec4f());
            slope[c] = vec4f(sum > vec4f());
        }
    }
    outputs[i * product_width + j] = output;
    slopes[i * product_width + j] = slope;
}
