// The end of the last, linear layer, whose first column is the prediction. Training keeps the
// derivative of the mean squared error; evaluation adds the prediction to `values`.

var<storage, read_write> values: array<vec4f>;
var<storage, read_write> slopes: array<mat4x4f>;
var<uniform> rows: u32;
var<uniform> misfit_rate: f32;

fn emit(i: u32, j: u32, split: u32, block: mat4x4f) {
    let prediction = block[0] + biases(0u).x;
    if TRAINING {
        let slope = misfit_rate * real_rows(i, rows) * (prediction - values[i]);
        slopes[i] = mat4x4f(slope, vec4f(), vec4f(), vec4f());
    } else {
        values[i] += prediction;
    }
}
