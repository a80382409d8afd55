// The camera's arithmetic. An orbit starts from the pose that the server reported.

const add = (a, b) => a.map((value, i) => value + b[i]);
const times = (a, factor) => a.map((value) => value * factor);
const minus = (a, b) => add(a, times(b, -1));
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];
const lengthOf = (a) => Math.hypot(...a);
const unit = (a) => times(a, 1 / lengthOf(a));

function turned(vector, axis, angle) {
  const along = times(axis, dot(axis, vector));
  return add(
    along,
    add(times(minus(vector, along), Math.cos(angle)), times(cross(axis, vector), Math.sin(angle))),
  );
}

function poseOf(camera) {
  const [right, down, forward, position] = [0, 1, 2, 3].map((i) =>
    camera.pose.matrix.slice(0, 3).map((row) => row[i]),
  );
  return { right, down, forward, position };
}

const fieldOfView = (camera, height) =>
  rounded((360 / Math.PI) * Math.atan(height / 2 / camera.fy), 9);

// The cheapest request that still reports a camera.
const PROBE = { width: 1, height: 1, outputs: "depth", ao: "off" };

// A camera with only a position aims at the scene's look_at, or else at its centre. Two such lines
// of sight cross there.
async function findPivot(scene, camera, signal) {
  const { position, right, down, forward } = poseOf(camera);
  const sights = [];
  for (const side of [right, down]) {
    const from = add(position, times(add(side, times(forward, -0.3)), 0.37 * camera.far));
    sights.push(
      poseOf((await scene.render({ ...PROBE, "camera.position": from }, signal)).reply.camera),
    );
  }
  const [a, b] = sights;
  const normal = cross(a.forward, b.forward);
  const reach = dot(cross(minus(b.position, a.position), b.forward), normal) / dot(normal, normal);
  const centre = add(a.position, times(a.forward, reach));
  // A camera inside a room may have the centre behind it, or far to one side.
  const isInSight = dot(unit(minus(centre, position)), forward) > 0.5;
  return isInSight ? centre : add(position, times(forward, camera.far / 3));
}

const MOST_ELEVATION = (89 * Math.PI) / 180;
const MOST_ZOOM = 1000;

class Orbit {
  // `written` is the scene's own camera key, and `upAxis` is "y" or "z".
  constructor({ camera, height }, pivot, written, upAxis) {
    Object.assign(this, { camera, height, pivot, written: isObject(written) ? written : {} });
    this.start = poseOf(camera);
    this.sceneUp = upAxis === "y" ? [0, 1, 0] : [0, 0, 1];
    this.up = this.written.up ? unit(this.written.up) : this.sceneUp;
    this.distance = dot(minus(pivot, this.start.position), this.start.forward);
    // Metres from the picture's top to its bottom, at the pivot.
    this.span = camera.ortho_height ?? (this.distance * height) / camera.fy;
  }

  // A move is {yaw, pitch, zoom}: radians from the start, and a factor on the distance.
  limited({ yaw, pitch, zoom }) {
    const elevation = Math.asin(clamp(-dot(this.start.forward, this.up), -1, 1));
    const low = Math.min(-MOST_ELEVATION - elevation, 0);
    const high = Math.max(MOST_ELEVATION - elevation, 0);
    return { yaw, pitch: clamp(pitch, low, high), zoom: clamp(zoom, 1 / MOST_ZOOM, MOST_ZOOM) };
  }

  optionsFor(move) {
    const { yaw, pitch, zoom } = this.limited(move);
    const { start, camera, written, pivot, up } = this;
    const level = cross(start.forward, up);
    const hinge = lengthOf(level) > 1e-6 ? unit(level) : start.right;
    const turn = (vector) => turned(turned(vector, hinge, -pitch), up, yaw);
    const forward = turn(start.forward);
    const down = turn(start.down);
    const position = add(
      pivot,
      times(turn(minus(start.position, pivot)), camera.ortho_height ? 1 : zoom),
    );
    const distance = this.distance * (camera.ortho_height ? 1 : zoom);
    const decimals = clamp(5 - Math.floor(Math.log10(distance)), 0, 20);
    const short = (vector, places = decimals) =>
      vector.map((value) => Number(value.toFixed(places)));

    const options = {
      "camera.position": short(position),
      "camera.look_at": short(add(position, times(forward, distance))),
    };
    const isUpright =
      Math.abs(dot(cross(down, forward), this.sceneUp)) < 1e-5 && dot(down, this.sceneUp) < -0.01;
    if (!isUpright || written.up) options["camera.up"] = short(times(down, -1), 6);
    // A fitted or adopted projection would change with the pose.
    if (camera.ortho_height)
      options["camera.ortho_height"] = rounded(camera.ortho_height * zoom, 6);
    else if (!["fov_y_deg", "fx", "fy", "cx", "cy"].some((key) => key in written))
      options["camera.fov_y_deg"] = fieldOfView(camera, this.height);
    return options;
  }
}
