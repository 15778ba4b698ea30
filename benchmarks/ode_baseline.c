/* The paper's episode on stock ODE, all in C: what the fast engine's speed is measured against. */
#include <math.h>
#include <ode/ode.h>

#define STEP 0.02     /* s */
#define SEGMENT 0.075 /* m */
#define MAX_TORQUE 0.125
enum { LEGS = 4, BODIES = 9, INPUTS = 16, HIDDEN = 12, JOINTS = 12, FIRST_KNEE = 8, STEPS = 1000 };

typedef struct {
  dWorldID world;
  dBodyID body[BODIES];
  dGeomID shape[BODIES];
  dJointID hip[LEGS], knee[LEGS];
} Robot;

void start_ode(void) {
  dInitODE2(0);
  dAllocateODEDataForThread(dAllocateMaskAll);
}

static void add_box(Robot *robot, int index, double total, double length, double width) {
  dMass mass;
  dMassSetBoxTotal(&mass, total, length, width, width);
  robot->body[index] = dBodyCreate(robot->world);
  dBodySetMass(robot->body[index], &mass);
  robot->shape[index] = dCreateBox(0, length, width, width);
  dGeomSetBody(robot->shape[index], robot->body[index]);
}

static void add_leg(Robot *robot, int leg) {
  double heading = -M_PI / 4 - leg * M_PI / 2, c = cos(heading), s = sin(heading), corner = 0.1 * M_SQRT2;
  dMatrix3 rotation;
  dRFromAxisAndAngle(rotation, 0, 0, 1, heading);
  for (int link = 0; link < 2; link++) {
    int index = 1 + 2 * leg + link;
    double out = corner + SEGMENT * (link + 0.5);
    add_box(robot, index, 0.5, SEGMENT, 0.05);
    dBodySetPosition(robot->body[index], c * out, s * out, 0.3);
    dBodySetRotation(robot->body[index], rotation);
  }
  dJointID hip = robot->hip[leg] = dJointCreateUniversal(robot->world, 0);
  dJointAttach(hip, robot->body[0], robot->body[1 + 2 * leg]);
  dJointSetUniversalAnchor(hip, c * corner, s * corner, 0.3);
  dJointSetUniversalAxis1(hip, 0, 0, 1);
  dJointSetUniversalAxis2(hip, s, -c, 0);
  dJointSetUniversalParam(hip, dParamLoStop, -M_PI / 4);
  dJointSetUniversalParam(hip, dParamHiStop, M_PI / 4);
  dJointSetUniversalParam(hip, dParamLoStop2, 0);
  dJointSetUniversalParam(hip, dParamHiStop2, M_PI / 2);
  dJointID knee = robot->knee[leg] = dJointCreateHinge(robot->world, 0);
  dJointAttach(knee, robot->body[1 + 2 * leg], robot->body[2 + 2 * leg]);
  dJointSetHingeAnchor(knee, c * (corner + SEGMENT), s * (corner + SEGMENT), 0.3);
  dJointSetHingeAxis(knee, s, -c, 0);
  dJointSetHingeParam(knee, dParamLoStop, 0);
  dJointSetHingeParam(knee, dParamHiStop, M_PI / 2);
}

static void drive(Robot *robot, const double *genome, int step, double *last_angle) {
  const dReal *at = dBodyGetPosition(robot->body[0]), *axes = dBodyGetRotation(robot->body[0]);
  double input[INPUTS], hidden[HIDDEN], torque[JOINTS], *angle = input + 4, dx = 2 - at[0], dy = -at[1];
  input[0] = sin(2 * M_PI * (step + 1) * STEP);
  input[1] = cos(2 * M_PI * (step + 1) * STEP);
  input[2] = acos(fmax(-1, fmin(1, axes[10])));
  input[3] = (hypot(dx + 0.1 * axes[1], dy + 0.1 * axes[5]) - hypot(dx - 0.1 * axes[1], dy - 0.1 * axes[5])) / 0.2;
  for (int leg = 0; leg < LEGS; leg++) {
    dJointGetUniversalAngles(robot->hip[leg], angle + 2 * leg, angle + 2 * leg + 1);
    angle[FIRST_KNEE + leg] = dJointGetHingeAngle(robot->knee[leg]);
  }
  for (int unit = 0; unit < HIDDEN; unit++) {
    double sum = 0;
    for (int i = 0; i < INPUTS; i++) sum += genome[i * HIDDEN + unit] * input[i];
    hidden[unit] = tanh(sum);
  }
  for (int joint = 0; joint < JOINTS; joint++) {
    double sum = 0;
    for (int i = 0; i < HIDDEN; i++) sum += genome[INPUTS * HIDDEN + i * JOINTS + joint] * hidden[i];
    double target = (joint < FIRST_KNEE && joint % 2 == 0 ? -M_PI / 4 : 0) + M_PI / 2 / (1 + exp(-sum));
    double wanted = 0.5 * (target - angle[joint]) - 0.5 * (angle[joint] - last_angle[joint]);
    torque[joint] = fmax(-MAX_TORQUE, fmin(MAX_TORQUE, wanted));
    last_angle[joint] = angle[joint];
  }
  for (int leg = 0; leg < LEGS; leg++) {
    dJointAddUniversalTorques(robot->hip[leg], torque[2 * leg], torque[2 * leg + 1]);
    dJointAddHingeTorque(robot->knee[leg], torque[FIRST_KNEE + leg]);
  }
}

static void collide(Robot *robot, dGeomID ground, dGeomID wall, dJointGroupID group) {
  for (int i = 0; i < BODIES; i++) {
    dContact contact[12] = {0};
    int count = dCollide(robot->shape[i], ground, 4, &contact[0].geom, sizeof(dContact));
    if (fabs(dBodyGetPosition(robot->body[i])[0] - 1) < (i ? 0.08 : 0.2))
      count += dCollide(robot->shape[i], wall, 8, &contact[count].geom, sizeof(dContact));
    for (int k = 0; k < count; k++) {
      contact[k].surface.mode = dContactApprox1;
      contact[k].surface.mu = 2;
      dJointAttach(dJointCreateContact(robot->world, group, contact + k), robot->body[i], 0);
    }
  }
}

/* Returns the steps taken. */
int episode(const double *genome, double wall_height, double *fitness) {
  Robot robot = {dWorldCreate()};
  dWorldSetGravity(robot.world, 0, 0, -1.2);
  dWorldSetERP(robot.world, 0.2);
  dWorldSetCFM(robot.world, 5e-5);
  dJointGroupID contacts = dJointGroupCreate(0);
  dGeomID ground = dCreatePlane(0, 0, 0, 1, 0), wall = dCreateBox(0, 0.05, 5, wall_height);
  dGeomSetPosition(wall, 1, 0, wall_height / 2);
  add_box(&robot, 0, 2, 0.2, 0.2);
  dBodySetPosition(robot.body[0], 0, 0, 0.4);
  for (int leg = 0; leg < LEGS; leg++) add_leg(&robot, leg);

  double last_angle[JOINTS] = {0};
  int step = 0;
  for (;; step++) {
    const dReal *head = dBodyGetPosition(robot.body[0]);
    *fitness = fmin(0, 0.2 - hypot(2 - head[0], head[1]));
    if (*fitness == 0 || step == STEPS) break;
    drive(&robot, genome, step, last_angle);
    collide(&robot, ground, wall, contacts);
    dWorldStep(robot.world, STEP);
    dJointGroupEmpty(contacts);
  }
  for (int i = 0; i < BODIES; i++) dGeomDestroy(robot.shape[i]);
  dGeomDestroy(ground);
  dGeomDestroy(wall);
  dJointGroupDestroy(contacts);
  dWorldDestroy(robot.world);
  return step;
}
