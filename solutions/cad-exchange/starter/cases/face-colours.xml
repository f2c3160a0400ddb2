<?xml version="1.0" encoding="UTF-8"?>
<document format="XmlXCAF" xmlns="http://www.opencascade.org/OCAF/XML" xmlns:xcaf="http://www.opencascade.org/OCAF/XML/XCAF" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://www.opencascade.org/OCAF/XML">
 <info date="2027-01-04" schemav="0" DocVersion="12" objnb="110">
  <iitem>Copyright: Open Cascade, 2001-2002</iitem>
  <iitem>REFERENCE_COUNTER: 0</iitem>
  <iitem>MODIFICATION_COUNTER: 1</iitem>
 </info>
 <comments/>
 <label tag="0">
  <TDataStd_TreeNode id="1" treeid="efd212eb-6dfd-11d4-b9c8-0060b0ee281b" children="2 "/>
  <xcaf:LengthUnit id="3" value="0.001">mm</xcaf:LengthUnit>
  <label tag="1">
   <XCAFDoc_DocumentTool id="4"/>
   <TDataStd_TreeNode id="2" treeid="efd212eb-6dfd-11d4-b9c8-0060b0ee281b"/>
   <label tag="1">
    <TDataStd_Name id="5" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">Shapes</TDataStd_Name>
    <XCAFDoc_ShapeTool id="6"/>
    <TDF_TagSource id="7">5</TDF_TagSource>
    <label tag="1">
     <TNaming_NamedShape id="8" evolution="primitive" version="1">
      <olds/>
      <news>
       <shape tshape="+71" index="1"/>
      </news>
     </TNaming_NamedShape>
     <TDataStd_Name id="9" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">motor81372</TDataStd_Name>
     <TDataStd_UAttribute id="10" guid="5b896b00-3adf-11d4-b9b7-0060b0ee281b"/>
     <TDF_TagSource id="11">5</TDF_TagSource>
     <label tag="1">
      <xcaf:Location id="12">
       <location locId="1"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="13" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="14" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">cover50254</TDataStd_Name>
     </label>
     <label tag="2">
      <xcaf:Location id="15">
       <location locId="5"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="16" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="17" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">motor76186</TDataStd_Name>
     </label>
     <label tag="3">
      <xcaf:Location id="18">
       <location locId="6"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="19" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="20" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">cover43958</TDataStd_Name>
     </label>
     <label tag="4">
      <xcaf:Location id="21">
       <location locId="11"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="22" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="23" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">nut94378</TDataStd_Name>
     </label>
     <label tag="5">
      <xcaf:Location id="24">
       <location locId="12"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="25" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="26" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">plate98020</TDataStd_Name>
     </label>
    </label>
    <label tag="2">
     <TNaming_NamedShape id="27" evolution="primitive" version="1">
      <olds/>
      <news>
       <shape tshape="+35" index="1"/>
      </news>
     </TNaming_NamedShape>
     <TDataStd_Name id="28" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">motor83347</TDataStd_Name>
     <TDataStd_UAttribute id="29" guid="5b896b00-3adf-11d4-b9b7-0060b0ee281b"/>
     <TDF_TagSource id="30">3</TDF_TagSource>
     <TDataStd_TreeNode id="31" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b" children="13 16 25 "/>
     <label tag="1">
      <xcaf:Location id="32">
       <location locId="2"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="33" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="34" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">motor9811</TDataStd_Name>
     </label>
     <label tag="2">
      <xcaf:Location id="35">
       <location locId="3"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="36" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="37" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">frame2286</TDataStd_Name>
     </label>
     <label tag="3">
      <xcaf:Location id="38">
       <location locId="4"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="39" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="40" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">clip23711</TDataStd_Name>
     </label>
    </label>
    <label tag="3">
     <TNaming_NamedShape id="41" evolution="primitive" version="1">
      <olds/>
      <news>
       <shape tshape="+34" index="1"/>
      </news>
     </TNaming_NamedShape>
     <TDataStd_Name id="42" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">nut24554</TDataStd_Name>
     <TDF_TagSource id="43">2</TDF_TagSource>
     <TDataStd_TreeNode id="44" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b" children="33 36 39 45 "/>
     <label tag="1">
      <TNaming_NamedShape id="46" evolution="primitive">
       <olds/>
       <news>
        <shape tshape="+32" index="1"/>
       </news>
      </TNaming_NamedShape>
      <TDataStd_TreeNode id="47" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8"/>
     </label>
     <label tag="2">
      <TNaming_NamedShape id="48" evolution="primitive">
       <olds/>
       <news>
        <shape tshape="-10" index="1"/>
       </news>
      </TNaming_NamedShape>
      <TDataStd_TreeNode id="49" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8"/>
     </label>
    </label>
    <label tag="4">
     <TNaming_NamedShape id="50" evolution="primitive" version="1">
      <olds/>
      <news>
       <shape tshape="+70" index="1"/>
      </news>
     </TNaming_NamedShape>
     <TDataStd_Name id="51" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">shaft76440</TDataStd_Name>
     <TDataStd_UAttribute id="52" guid="5b896b00-3adf-11d4-b9b7-0060b0ee281b"/>
     <TDF_TagSource id="53">4</TDF_TagSource>
     <TDataStd_TreeNode id="54" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b" children="19 22 "/>
     <label tag="1">
      <xcaf:Location id="55">
       <location locId="7"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="56" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="57" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">clip85434</TDataStd_Name>
     </label>
     <label tag="2">
      <xcaf:Location id="58">
       <location locId="8"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="45" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="59" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">clip77274</TDataStd_Name>
     </label>
     <label tag="3">
      <xcaf:Location id="60">
       <location locId="9"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="61" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="62" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">motor55486</TDataStd_Name>
      <TDataStd_TreeNode id="63" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8"/>
     </label>
     <label tag="4">
      <xcaf:Location id="64">
       <location locId="10"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="65" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="66" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">motor93314</TDataStd_Name>
      <TDataStd_TreeNode id="67" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8"/>
     </label>
    </label>
    <label tag="5">
     <TNaming_NamedShape id="68" evolution="primitive" version="1">
      <olds/>
      <news>
       <shape tshape="+69" index="1"/>
      </news>
     </TNaming_NamedShape>
     <TDataStd_Name id="69" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">pin6739</TDataStd_Name>
     <TDF_TagSource id="70">2</TDF_TagSource>
     <TDataStd_TreeNode id="71" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b" children="56 61 65 "/>
     <label tag="1">
      <TNaming_NamedShape id="72" evolution="primitive">
       <olds/>
       <news>
        <shape tshape="+55" index="1"/>
       </news>
      </TNaming_NamedShape>
      <TDataStd_TreeNode id="73" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8"/>
     </label>
     <label tag="2">
      <TNaming_NamedShape id="74" evolution="primitive">
       <olds/>
       <news>
        <shape tshape="-59" index="1"/>
       </news>
      </TNaming_NamedShape>
      <TDataStd_TreeNode id="75" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8"/>
     </label>
    </label>
   </label>
   <label tag="2">
    <TDataStd_Name id="76" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">Colors</TDataStd_Name>
    <XCAFDoc_ColorTool id="77"/>
   </label>
   <label tag="3">
    <TDataStd_Name id="78" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">Layers</TDataStd_Name>
    <XCAFDoc_LayerTool id="79"/>
   </label>
   <label tag="4">
    <TDataStd_Name id="80" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">D&amp;GTs</TDataStd_Name>
    <XCAFDoc_DimTolTool id="81"/>
   </label>
   <label tag="5">
    <TDataStd_Name id="82" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">Materials</TDataStd_Name>
    <XCAFDoc_MaterialTool id="83"/>
   </label>
   <label tag="7">
    <TDataStd_Name id="84" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">Views</TDataStd_Name>
    <XCAFDoc_ViewTool id="85"/>
   </label>
   <label tag="8">
    <TDataStd_Name id="86" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">Clipping Planes</TDataStd_Name>
    <XCAFDoc_ClippingPlaneTool id="87"/>
   </label>
   <label tag="9">
    <TDataStd_Name id="88" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">Notes</TDataStd_Name>
    <XCAFDoc_NotesTool id="89"/>
   </label>
   <label tag="10">
    <TDataStd_Name id="90" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">VisMaterials</TDataStd_Name>
    <xcaf:VisMaterialTool id="91"/>
    <TDF_TagSource id="92">6</TDF_TagSource>
    <label tag="1">
     <xcaf:VisMaterial id="93" isdoublesided="0" alpha_mode="Auto" alpha_cutoff="0.5" base_color="0.503293 0.501085 0.503475 1" emissive_factor="0 0 0" metallic="1" roughness="1" ior="1.5"/>
     <TDataStd_Name id="94" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">paint</TDataStd_Name>
     <TDataStd_TreeNode id="95" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8" children="47 "/>
    </label>
    <label tag="2">
     <xcaf:VisMaterial id="96" isdoublesided="0" alpha_mode="Auto" alpha_cutoff="0.5" base_color="0.591841 0.73225 0.77619 1" emissive_factor="0 0 0" metallic="1" roughness="1" ior="1.5"/>
     <TDataStd_Name id="97" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">paint</TDataStd_Name>
     <TDataStd_TreeNode id="98" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8" children="49 "/>
    </label>
    <label tag="3">
     <xcaf:VisMaterial id="99" isdoublesided="0" alpha_mode="Auto" alpha_cutoff="0.5" base_color="0.404732 0.704133 0.255297 1" emissive_factor="0 0 0" metallic="1" roughness="1" ior="1.5"/>
     <TDataStd_Name id="100" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">paint</TDataStd_Name>
     <TDataStd_TreeNode id="101" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8" children="73 "/>
    </label>
    <label tag="4">
     <xcaf:VisMaterial id="102" isdoublesided="0" alpha_mode="Auto" alpha_cutoff="0.5" base_color="0.0712435 0.167215 0.956229 1" emissive_factor="0 0 0" metallic="1" roughness="1" ior="1.5"/>
     <TDataStd_Name id="103" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">paint</TDataStd_Name>
     <TDataStd_TreeNode id="104" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8" children="75 "/>
    </label>
    <label tag="5">
     <xcaf:VisMaterial id="105" isdoublesided="0" alpha_mode="Auto" alpha_cutoff="0.5" base_color="0.179595 0.0369244 0.574729 0.317305" emissive_factor="0 0 0" metallic="1" roughness="1" ior="1.5"/>
     <TDataStd_Name id="106" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">paint</TDataStd_Name>
     <TDataStd_TreeNode id="107" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8" children="63 "/>
    </label>
    <label tag="6">
     <xcaf:VisMaterial id="108" isdoublesided="0" alpha_mode="Auto" alpha_cutoff="0.5" base_color="0.128165 0.780505 0.480073 0.625995" emissive_factor="0 0 0" metallic="1" roughness="1" ior="1.5"/>
     <TDataStd_Name id="109" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">paint</TDataStd_Name>
     <TDataStd_TreeNode id="110" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8" children="67 "/>
    </label>
   </label>
  </label>
 </label>
 <shapes>
CASCADE Topology V3, (c) Open Cascade
Locations 12
1
-0.568208299938207 0.79920424107509 -0.195989563316319 57.0794397118561 
0.817400986445998 0.520728336343072 -0.246368884168611 38.1095108462905 
-0.0948417378501796 -0.300190907218999 -0.949152497749752 -35.1185113537976 
1
-0.54182200332873 -0.554303972776581 -0.631803784788395 -56.6336438258758 
-0.224715855145456 0.819877616080068 -0.526596125220373 42.8791271208495 
0.80989610516108 -0.14334503972919 -0.568788623681899 -80.8212985685636 
1
-0.465014238235104 0.844720640501193 0.264969427953264 92.0110217180179 
0.742144832747632 0.208766960288261 0.636896697681806 -72.6670590722534 
0.482682924355748 0.492811724498569 -0.723984667470334 -2.54460837790489 
1
0.146948439476735 -0.675218266278305 -0.722832241270042 91.0916157874153 
-0.0538979249030662 -0.735145557521372 0.675763289138834 9.5548460645865 
-0.987674627509736 -0.0603432029371295 -0.144421355875066 -65.0906889129719 
1
0.618446504041581 0.361551354419593 0.697713795016341 41.5352357035606 
0.685135248562863 0.186749855121736 -0.704069728641074 53.0650431870807 
-0.384855314131754 0.913457776653835 -0.132216782048198 -40.4232427307282 
1
0.830263720338879 -0.506844261434048 -0.231885854118828 8.26015098836714 
0.0636426591071784 0.499522782686725 -0.863959837908382 -85.3946391317389 
0.553725353068479 0.702556676879727 0.446992560498386 64.477139111968 
1
0.455761900191426 0.443302997941407 0.771857203341435 23.1931329535885 
-0.497098011250094 0.84609117482483 -0.192414373409942 19.0855486654956 
-0.738359436551807 -0.295993540300629 0.605981160231239 93.3328650690569 
1
0.594549774512525 -0.753596987140347 -0.280360743685877 -91.3348505768338 
-0.00520232026180972 -0.352279952150265 0.935880211980626 -41.2781888534598 
-0.804041977443342 -0.554968842626322 -0.213368418991662 -89.0709330347349 
1
-0.48054736011924 -0.870706536808552 -0.10461530213734 -51.4173018959741 
0.576789123726036 -0.223943368452681 -0.785597654322758 66.9633326400553 
0.66059710976796 -0.437857847348799 0.609829454914482 -13.2721096623495 
1
              1               0               0               0 
              0               1               0               0 
              0               0               1               0 
1
-0.925498781741763 -0.143751110108963 -0.35041064957697 -56.8208303523728 
-0.281426745500982 -0.358167795470326 0.890233012870592 14.0232987739245 
-0.253477793724102 0.922524497577364 0.291028451286801 8.39761228430909 
1
-0.910411329736096 -0.39670075904664 -0.117387045537285 58.8221660646234 
-0.357780874148186 0.897446684271192 -0.258035452960252 -69.8506552167639 
0.207711474844103 -0.192919560082596 -0.958977573541543 -70.9892693845194 
Curve2ds 48
1 0 0 1 0 
1 0 0 1 0 
1 14.954346412973905 0 0 -1 
1 0 0 0 1 
1 0 -13.887917959908876 1 0 
1 0 0 1 0 
1 0 0 0 -1 
1 0 0 0 1 
1 0 0 1 0 
1 0 8.5410059445536781 1 0 
1 14.954346412973905 0 0 -1 
1 8.5410059445536781 0 0 1 
1 0 -13.887917959908876 1 0 
1 0 8.5410059445536781 1 0 
1 0 0 0 -1 
1 8.5410059445536781 0 0 1 
1 0 0 0 1 
1 0 0 1 0 
1 14.954346412973905 0 0 1 
1 0 0 1 0 
1 0 0 0 1 
1 0 13.887917959908876 1 0 
1 14.954346412973905 0 0 1 
1 0 13.887917959908876 1 0 
1 0 0 1 0 
1 0 0 1 0 
1 13.892022355278842 0 0 -1 
1 0 0 0 1 
1 0 -4.6557895491006667 1 0 
1 0 0 1 0 
1 0 0 0 -1 
1 0 0 0 1 
1 0 0 1 0 
1 0 14.016419004970707 1 0 
1 13.892022355278842 0 0 -1 
1 14.016419004970707 0 0 1 
1 0 -4.6557895491006667 1 0 
1 0 14.016419004970707 1 0 
1 0 0 0 -1 
1 14.016419004970707 0 0 1 
1 0 0 0 1 
1 0 0 1 0 
1 13.892022355278842 0 0 1 
1 0 0 1 0 
1 0 0 0 1 
1 0 4.6557895491006667 1 0 
1 13.892022355278842 0 0 1 
1 0 4.6557895491006667 1 0 
Curves 24
1 0 0 0 0 0 1 
1 0 0 14.954346412973905 -0 1 0 
1 0 13.887917959908876 0 0 0 1 
1 0 0 0 -0 1 0 
1 8.5410059445536781 0 0 0 0 1 
1 8.5410059445536781 0 14.954346412973905 -0 1 0 
1 8.5410059445536781 13.887917959908876 0 0 0 1 
1 8.5410059445536781 0 0 -0 1 0 
1 0 0 0 1 0 -0 
1 0 0 14.954346412973905 1 0 -0 
1 0 13.887917959908876 0 1 0 -0 
1 0 13.887917959908876 14.954346412973905 1 0 -0 
1 0 0 0 0 0 1 
1 0 0 13.892022355278842 -0 1 0 
1 0 4.6557895491006667 0 0 0 1 
1 0 0 0 -0 1 0 
1 14.016419004970707 0 0 0 0 1 
1 14.016419004970707 0 13.892022355278842 -0 1 0 
1 14.016419004970707 4.6557895491006667 0 0 0 1 
1 14.016419004970707 0 0 -0 1 0 
1 0 0 0 1 0 -0 
1 0 0 13.892022355278842 1 0 -0 
1 0 4.6557895491006667 0 1 0 -0 
1 0 4.6557895491006667 13.892022355278842 1 0 -0 
Polygon3D 0
PolygonOnTriangulations 0
Surfaces 12
1 0 0 0 1 0 -0 0 0 1 0 -1 0 
1 0 0 0 -0 1 0 0 0 1 1 0 -0 
1 0 0 14.954346412973905 0 0 1 1 0 -0 -0 1 0 
1 0 13.887917959908876 0 -0 1 0 0 0 1 1 0 -0 
1 0 0 0 0 0 1 1 0 -0 -0 1 0 
1 8.5410059445536781 0 0 1 0 -0 0 0 1 0 -1 0 
1 0 0 0 1 0 -0 0 0 1 0 -1 0 
1 0 0 0 -0 1 0 0 0 1 1 0 -0 
1 0 0 13.892022355278842 0 0 1 1 0 -0 -0 1 0 
1 0 4.6557895491006667 0 -0 1 0 0 0 1 1 0 -0 
1 0 0 0 0 0 1 1 0 -0 -0 1 0 
1 14.016419004970707 0 0 1 0 -0 0 0 1 0 -1 0 
Triangulations 0

TShapes 71
Ve
1e-07
0 0 14.9543464129739
0 0

0101101
*
Ve
1e-07
0 0 0
0 0

0101101
*
Ed
 1e-07 1 1 0
1  1 0 0 14.9543464129739
2  1 1 0 0 14.9543464129739
2  2 2 0 0 14.9543464129739
0

0101000
-71 0 +70 0 *
Ve
1e-07
0 13.8879179599089 14.9543464129739
0 0

0101101
*
Ed
 1e-07 1 1 0
1  2 0 0 13.8879179599089
2  3 1 0 0 13.8879179599089
2  4 3 0 0 13.8879179599089
0

0101000
-68 0 +71 0 *
Ve
1e-07
0 13.8879179599089 0
0 0

0101101
*
Ed
 1e-07 1 1 0
1  3 0 0 14.9543464129739
2  5 1 0 0 14.9543464129739
2  6 4 0 0 14.9543464129739
0

0101000
-68 0 +66 0 *
Ed
 1e-07 1 1 0
1  4 0 0 13.8879179599089
2  7 1 0 0 13.8879179599089
2  8 5 0 0 13.8879179599089
0

0101000
-66 0 +70 0 *
Wi

0101100
-69 0 -67 0 +65 0 +64 0 *
Fa
0  1e-07 1 0

0111000
+63 0 *
Ve
1e-07
8.54100594455368 0 14.9543464129739
0 0

0101101
*
Ve
1e-07
8.54100594455368 0 0
0 0

0101101
*
Ed
 1e-07 1 1 0
1  5 0 0 14.9543464129739
2  9 6 0 0 14.9543464129739
2  10 2 0 0 14.9543464129739
0

0101000
-61 0 +60 0 *
Ve
1e-07
8.54100594455368 13.8879179599089 14.9543464129739
0 0

0101101
*
Ed
 1e-07 1 1 0
1  6 0 0 13.8879179599089
2  11 6 0 0 13.8879179599089
2  12 3 0 0 13.8879179599089
0

0101000
-58 0 +61 0 *
Ve
1e-07
8.54100594455368 13.8879179599089 0
0 0

0101101
*
Ed
 1e-07 1 1 0
1  7 0 0 14.9543464129739
2  13 6 0 0 14.9543464129739
2  14 4 0 0 14.9543464129739
0

0101000
-58 0 +56 0 *
Ed
 1e-07 1 1 0
1  8 0 0 13.8879179599089
2  15 6 0 0 13.8879179599089
2  16 5 0 0 13.8879179599089
0

0101000
-56 0 +60 0 *
Wi

0101100
-59 0 -57 0 +55 0 +54 0 *
Fa
0  1e-07 6 0

0111000
+53 0 *
Ed
 1e-07 1 1 0
1  9 0 0 8.54100594455368
2  17 2 0 0 8.54100594455368
2  18 5 0 0 8.54100594455368
0

0101000
-60 0 +70 0 *
Ed
 1e-07 1 1 0
1  10 0 0 8.54100594455368
2  19 2 0 0 8.54100594455368
2  20 3 0 0 8.54100594455368
0

0101000
-61 0 +71 0 *
Wi

0101100
-51 0 -59 0 +50 0 +69 0 *
Fa
0  1e-07 2 0

0111000
+49 0 *
Ed
 1e-07 1 1 0
1  11 0 0 8.54100594455368
2  21 4 0 0 8.54100594455368
2  22 5 0 0 8.54100594455368
0

0101000
-56 0 +66 0 *
Ed
 1e-07 1 1 0
1  12 0 0 8.54100594455368
2  23 4 0 0 8.54100594455368
2  24 3 0 0 8.54100594455368
0

0101000
-58 0 +68 0 *
Wi

0101100
-47 0 -55 0 +46 0 +65 0 *
Fa
0  1e-07 4 0

0111000
+45 0 *
Wi

0101100
-64 0 -47 0 +54 0 +51 0 *
Fa
0  1e-07 5 0

0111000
+43 0 *
Wi

0101100
-67 0 -46 0 +57 0 +50 0 *
Fa
0  1e-07 3 0

0111000
+41 0 *
Sh

0101100
-62 0 +52 0 -48 0 +44 0 -42 0 +40 0 *
So

0100000
+39 0 *
Co

0100000
+38 2 +38 3 +38 4 *
Ve
1e-07
0 0 13.8920223552788
0 0

0101101
*
Ve
1e-07
0 0 0
0 0

0101101
*
Ed
 1e-07 1 1 0
1  13 0 0 13.8920223552788
2  25 7 0 0 13.8920223552788
2  26 8 0 0 13.8920223552788
0

0101000
-36 0 +35 0 *
Ve
1e-07
0 4.65578954910067 13.8920223552788
0 0

0101101
*
Ed
 1e-07 1 1 0
1  14 0 0 4.65578954910067
2  27 7 0 0 4.65578954910067
2  28 9 0 0 4.65578954910067
0

0101000
-33 0 +36 0 *
Ve
1e-07
0 4.65578954910067 0
0 0

0101101
*
Ed
 1e-07 1 1 0
1  15 0 0 13.8920223552788
2  29 7 0 0 13.8920223552788
2  30 10 0 0 13.8920223552788
0

0101000
-33 0 +31 0 *
Ed
 1e-07 1 1 0
1  16 0 0 4.65578954910067
2  31 7 0 0 4.65578954910067
2  32 11 0 0 4.65578954910067
0

0101000
-31 0 +35 0 *
Wi

0101100
-34 0 -32 0 +30 0 +29 0 *
Fa
0  1e-07 7 0

0111000
+28 0 *
Ve
1e-07
14.0164190049707 0 13.8920223552788
0 0

0101101
*
Ve
1e-07
14.0164190049707 0 0
0 0

0101101
*
Ed
 1e-07 1 1 0
1  17 0 0 13.8920223552788
2  33 12 0 0 13.8920223552788
2  34 8 0 0 13.8920223552788
0

0101000
-26 0 +25 0 *
Ve
1e-07
14.0164190049707 4.65578954910067 13.8920223552788
0 0

0101101
*
Ed
 1e-07 1 1 0
1  18 0 0 4.65578954910067
2  35 12 0 0 4.65578954910067
2  36 9 0 0 4.65578954910067
0

0101000
-23 0 +26 0 *
Ve
1e-07
14.0164190049707 4.65578954910067 0
0 0

0101101
*
Ed
 1e-07 1 1 0
1  19 0 0 13.8920223552788
2  37 12 0 0 13.8920223552788
2  38 10 0 0 13.8920223552788
0

0101000
-23 0 +21 0 *
Ed
 1e-07 1 1 0
1  20 0 0 4.65578954910067
2  39 12 0 0 4.65578954910067
2  40 11 0 0 4.65578954910067
0

0101000
-21 0 +25 0 *
Wi

0101100
-24 0 -22 0 +20 0 +19 0 *
Fa
0  1e-07 12 0

0111000
+18 0 *
Ed
 1e-07 1 1 0
1  21 0 0 14.0164190049707
2  41 8 0 0 14.0164190049707
2  42 11 0 0 14.0164190049707
0

0101000
-25 0 +35 0 *
Ed
 1e-07 1 1 0
1  22 0 0 14.0164190049707
2  43 8 0 0 14.0164190049707
2  44 9 0 0 14.0164190049707
0

0101000
-26 0 +36 0 *
Wi

0101100
-16 0 -24 0 +15 0 +34 0 *
Fa
0  1e-07 8 0

0111000
+14 0 *
Ed
 1e-07 1 1 0
1  23 0 0 14.0164190049707
2  45 10 0 0 14.0164190049707
2  46 11 0 0 14.0164190049707
0

0101000
-21 0 +31 0 *
Ed
 1e-07 1 1 0
1  24 0 0 14.0164190049707
2  47 10 0 0 14.0164190049707
2  48 9 0 0 14.0164190049707
0

0101000
-23 0 +33 0 *
Wi

0101100
-12 0 -20 0 +11 0 +30 0 *
Fa
0  1e-07 10 0

0111000
+10 0 *
Wi

0101100
-29 0 -12 0 +19 0 +16 0 *
Fa
0  1e-07 11 0

0111000
+8 0 *
Wi

0101100
-32 0 -11 0 +22 0 +15 0 *
Fa
0  1e-07 9 0

0111000
+6 0 *
Sh

0101100
-27 0 +17 0 -13 0 +9 0 -7 0 +5 0 *
So

0100000
+4 0 *
Co

0100000
+3 7 +38 8 +3 9 +3 10 *
Co

1100000
+37 1 +37 5 +2 6 +2 11 +37 12 *

</shapes>
</document>
